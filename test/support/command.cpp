#include "support/command.hpp"
#include "support/scratch.hpp"

#include <fcntl.h>
#include <filesystem>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

Outcome run(const std::vector<std::string> &words,
            const std::map<std::string, std::string> &environment)
{
    std::vector<std::string> line{"env"};
    for (const auto &[name, value] : environment)
        line.push_back(std::string(name).append("=").append(value));
    line.insert(line.end(), words.begin(), words.end());
    std::vector<char *> argv;
    argv.reserve(line.size() + 1);
    for (std::string &word : line)
        argv.push_back(word.data());
    argv.push_back(nullptr);

    Scratch scratch;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, scratch.write("out", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 2, scratch.write("err", "").c_str(), O_WRONLY, 0);
    pid_t child = 0;
    int status = posix_spawnp(&child, "env", &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0 || waitpid(child, &status, 0) != child)
        throw std::runtime_error("cannot run " + words.at(0));
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            read_text(scratch.path("out")), read_text(scratch.path("err"))};
}

Outcome run_tally(std::vector<std::string> arguments,
                  const std::map<std::string, std::string> &environment)
{
    arguments.insert(arguments.begin(), build_path("bin/tally"));
    return run(arguments, environment);
}

std::string source_path(const std::string &relative)
{
    return SOURCE_DIRECTORY "/" + relative;
}

std::string build_path(const std::string &relative)
{
    return BUILD_DIRECTORY "/" + relative;
}

std::string reference_data(const std::string &relative)
{
    const char *root = getenv("TALLY_TEST_DATA");
    std::string path = (root ? root : source_path("../shared/data")) + "/" + relative;
    return std::filesystem::exists(path) ? path : "";
}

testing::AssertionResult contains(const std::string &text, const std::string &part)
{
    if (text.find(part) != std::string::npos)
        return testing::AssertionSuccess() << '"' << part << "\" is in:\n" << text;
    return testing::AssertionFailure() << '"' << part << "\" is not in:\n" << text;
}
