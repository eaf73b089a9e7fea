// The event table, names, and what fits together. Nothing here runs under the engine.
#include "sim/engine.hpp"
#include "support/scratch.hpp"

namespace
{

class BlueGenePlan : public testing::Test
{
protected:
    void SetUp() override { SKIP_WITHOUT("bgl_upc"); }
    void TearDown() override { tally_context_destroy(context); }

    // Whether the events can be counted together, as an error code.
    int check(const std::string &events)
    {
        tally_options options{.size = sizeof options, .context = context};
        tally_plan *plan = tally_plan_create(events.c_str(), &options, &error);
        int code = plan ? tally_plan_check(plan, &options, &error) : error.code;
        tally_plan_destroy(plan);
        return code;
    }

    // The reason of each native event, or "".
    std::map<std::string, std::string> natives()
    {
        std::map<std::string, std::string> reasons;
        tally_list_native_events(
            context, "bgl_upc",
            [](const tally_native_event *event, void *data) {
                (*static_cast<decltype(reasons) *>(data))[event->name] =
                    event->reason ? event->reason : "";
                return 0;
            },
            &reasons, nullptr);
        return reasons;
    }

    tally_config config{.size = sizeof config, .component = "bgl_upc"};
    tally_context *context = tally_context_create(&config, nullptr);
    tally_error error{};
};

TEST_F(BlueGenePlan, SchedulesTheNineCases)
{
    if (contains(natives()["BGL_UPC_TS_XP_PKTS"], "without MPI"))
        GTEST_SKIP() << "built without MPI";
    const std::string upc_presets = "PAPI_L3_TCM,PAPI_L3_LDM,PAPI_L3_STM,PAPI_L2_DCH,PAPI_L2_DCA,"
                                    "PAPI_L3_TCH,PAPI_BGL_TS_32B,PAPI_BGL_TS_FULL,PAPI_BGL_TR_DPKT";
    const std::vector<std::string> fpu{"PAPI_FMA_INS", "PAPI_FML_INS", "PAPI_FAD_INS",
                                       "PAPI_BGL_OED"};
    std::istringstream others(upc_presets + ",PAPI_BGL_TR_FULL,PAPI_TOT_CYC");
    for (std::string preset; std::getline(others, preset, ',');)
        EXPECT_EQ(check(preset), TALLY_OK) << error.message;
    for (const std::string &one : fpu)
        for (const std::string &other : fpu)
            EXPECT_EQ(check(one + "," + other), one == other ? TALLY_OK : TALLY_ERROR_CONFLICT);

    EXPECT_EQ(check("PAPI_L3_TCH,PAPI_BGL_TR_FULL"), TALLY_ERROR_CONFLICT);
    EXPECT_EQ(check("PAPI_L3_LDM,PAPI_BGL_TR_DPKT,PAPI_BGL_TR_FULL"), TALLY_ERROR_CONFLICT);
    EXPECT_EQ(check("PAPI_L3_LDM,PAPI_BGL_TR_DPKT"), TALLY_OK);
    EXPECT_EQ(check("PAPI_BGL_TS_32B,PAPI_L3_LDM"), TALLY_OK);
    EXPECT_EQ(check("PAPI_L3_LDM,PAPI_BGL_TS_32B"), TALLY_OK);
    EXPECT_EQ(check(upc_presets), TALLY_OK);
    EXPECT_EQ(check("L3_WRQ0_DEP_DBUF,L3_WRQ1_DEP_DBUF"), TALLY_ERROR_CONFLICT);
    EXPECT_TRUE(contains(error.message, "counter 41"));
}

// Hall's theorem: a set fits unless some part of it has fewer counters than events.
TEST_F(BlueGenePlan, RefusesOnlyWhatCannotFit)
{
    std::vector<std::pair<std::string, uint64_t>> events;
    auto reasons = natives();
    std::ifstream table(source_path("etc/bgl_upc-events.csv"));
    for (std::string name, rest; std::getline(table, name, ',') && std::getline(table, rest);) {
        uint64_t counters = 0;
        std::istringstream numbers(rest);
        for (int counter; numbers >> counter;)
            counters |= 1ULL << counter;
        if (reasons.count(name) && reasons[name].empty() && counters >> 48 == 0)
            for (const char *mode : {":hi", ":rise"})
                events.emplace_back(name + mode, counters);
    }

    std::mt19937 random(1);
    std::map<bool, int> outcomes;
    for (int trial = 0; trial < 300; trial++) {
        constexpr unsigned size = 11;
        std::shuffle(events.begin(), events.end(), random);
        std::string names = events[0].first;
        for (unsigned i = 1; i < size; i++)
            names += "," + events[i].first;
        std::vector<uint64_t> reach(1 << size);
        bool fits = true;
        for (unsigned part = 1; part < reach.size(); part++) {
            reach[part] = reach[part & (part - 1)] | events[__builtin_ctz(part)].second;
            fits &= __builtin_popcountll(reach[part]) >= __builtin_popcount(part);
        }
        ASSERT_EQ(check(names), fits ? TALLY_OK : TALLY_ERROR_CONFLICT) << names;
        outcomes[fits]++;
    }
    EXPECT_GT(outcomes[true], 30);
    EXPECT_GT(outcomes[false], 30);
}

TEST_F(BlueGenePlan, ListsEveryEventAndRefusesThoseWithoutAModel)
{
    auto reasons = natives();
    EXPECT_EQ(reasons.size(), 328U + 1); // and the time base
    for (const auto &[name, reason] : reasons)
        EXPECT_EQ(check(name) == TALLY_OK, reason.empty()) << name;
    EXPECT_NE(check("L3_PAGE_OPEN"), TALLY_OK);
    EXPECT_TRUE(contains(error.message, "no model"));
    EXPECT_TRUE(contains(reasons["BGL_UPC_TR_RCV_0_RESYNCH_MODE_AFTER_ERR"], "no counter"));
}

TEST_F(BlueGenePlan, AnotherModeNeedsAnotherCounter)
{
    EXPECT_EQ(check("L3_CACHE_HIT,bgl_upc_l3_cache_hit.HI,L3_CACHE_HIT:raw"), TALLY_OK);
    EXPECT_EQ(check("L3_CACHE_HIT,L3_CACHE_HIT:rise"), TALLY_ERROR_CONFLICT);
    EXPECT_EQ(check("FPU_ARITH_MULT_DIV:rise"), TALLY_ERROR_MODIFIER);
    EXPECT_EQ(check("L3_CACHE_HIT:edge"), TALLY_ERROR_MODIFIER);
    EXPECT_TRUE(contains(error.remedy, "hi, rise, fall or low"));
}

TEST_F(BlueGenePlan, NamesTheFaultInAnOptionOrInTheTable)
{
    for (const char *torus : {"0", "4x", "2x2x2x2", "big"})
        EXPECT_TRUE(contains(run_tally({"explain", "bgl_upc:::L3_CACHE_HIT", "--json"},
                                       {{"TALLY_BGL_UPC_TORUS", torus}})
                                 .out,
                             "such as 4x4x2"));

    Scratch scratch;
    scratch.write("bgl_upc.ini", read_text(source_path("plugins.d/bgl_upc.ini")));
    auto explain = [&](const std::string &table) {
        scratch.write("bgl_upc-events.csv", table);
        return run_tally({"explain", "bgl_upc:::A", "--json", "--plugins", scratch.path()}).out;
    };
    EXPECT_TRUE(
        contains(explain("\xef\xbb\xbfName,counters\r\n\r\n,,,\r\n\"A\",1 2,adds 1,\"x, y\",\r\n"),
                 "counters: 1 2"));
    EXPECT_TRUE(contains(explain("#\nA,53,,x\n"), "csv:2: counters are numbers"));
    EXPECT_TRUE(contains(explain("A,1,adds 2,x\n"), "csv:1: the model has no such signal"));
    EXPECT_TRUE(contains(explain("A;1;;x\n"), "separated by commas"));
}

} // namespace
