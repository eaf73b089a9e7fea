// PAPI's own test programs, compiled against PAPI's header and library, on ours: in the VM on its
// PMU, and elsewhere under sim. papi-suite runs them all.
#include "support/command.hpp"
#include "support/scratch.hpp"

#include <iterator>

namespace
{

std::vector<std::string> names()
{
    std::istringstream words(EXAMPLES);
    std::vector<std::string> found{std::istream_iterator<std::string>(words), {}};
    return found.empty() ? std::vector<std::string>{""} : found;
}

class PapiExample : public testing::TestWithParam<std::string>
{
};

TEST_P(PapiExample, Passes)
{
    if (GetParam().empty())
        GTEST_SKIP() << "it needs gcc, and papi-examples and libpapi-dev of PAPI 7.0";
    if (!IN_VM && run_tally({"run", "--component", "sim", "--", "true"}).status != 0)
        GTEST_SKIP() << "sim is unavailable here";
    Scratch scratch;
    std::string program = build_path("test/papi-examples/" + GetParam());
    std::map<std::string, std::string> environment{{"PAPI_OUTPUT_DIRECTORY", scratch.path()}};
    if (IN_VM)
        environment["LD_LIBRARY_PATH"] = build_path("lib/tally/papi/lib");
    Outcome outcome =
        IN_VM ? run({program, "TESTS_QUIET"}, environment)
              : run_tally({"run", "--papi", "--component", "sim", "--", program, "TESTS_QUIET"},
                          environment);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_TRUE(contains(outcome.out, "PASSED"));
    EXPECT_FALSE(contains(outcome.out, "FAILED"));
}

std::string label(const testing::TestParamInfo<std::string> &info)
{
    std::string name = info.param.empty() ? "none" : info.param;
    std::replace_if(
        name.begin(), name.end(), [](char c) { return !isalnum(c); }, '_');
    return name;
}

INSTANTIATE_TEST_SUITE_P(Quick, PapiExample, testing::ValuesIn(names()), label);

} // namespace
