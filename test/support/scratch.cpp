#include "support/scratch.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

Scratch::Scratch(const std::string &parent)
    : root((parent.empty() ? std::filesystem::temp_directory_path().string() : parent) +
           "/tally-test-XXXXXX")
{
    if (!mkdtemp(root.data()))
        throw std::runtime_error("cannot create " + root);
    std::filesystem::permissions(root, std::filesystem::perms(0755));
}

Scratch::~Scratch()
{
    std::error_code ignored;
    std::filesystem::remove_all(root, ignored);
}

std::string Scratch::path(const std::string &relative) const
{
    return relative.empty() ? root : root + "/" + relative;
}

std::string Scratch::write(const std::string &relative, const std::string &text) const
{
    std::filesystem::path file = path(relative);
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << text;
    return file;
}

std::string read_text(const std::string &path)
{
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}
