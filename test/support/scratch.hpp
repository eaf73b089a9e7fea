// A temporary directory, removed with all that it holds.
#pragma once

#include <string>

class Scratch
{
public:
    // Below `parent`, or else the directory for temporary files.
    explicit Scratch(const std::string &parent = "");
    ~Scratch();
    Scratch(const Scratch &) = delete;
    Scratch &operator=(const Scratch &) = delete;

    std::string path(const std::string &relative = "") const;

    // Writes a file, with any directories above it, and gives its path.
    std::string write(const std::string &relative, const std::string &text) const;

private:
    std::string root;
};

std::string read_text(const std::string &path);
