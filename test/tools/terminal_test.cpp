#include "support/command.hpp"

extern "C" {
#include "terminal/cells.h"
#include "terminal/table.h"
}

#include <clocale>
#include <cmath>
#include <pty.h>
#include <unistd.h>

namespace
{

[[maybe_unused]] const char *const utf8 = setlocale(LC_CTYPE, "C.UTF-8");

std::string written(const std::function<void(FILE *)> &write)
{
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    write(stream);
    fclose(stream);
    std::string result(text, size);
    free(text);
    return result;
}

std::string shown(const std::string &text)
{
    return written([&](FILE *to) { text_write(to, STYLE_BAD, text.data(), text.size()); });
}

std::string printed(const std::vector<std::string> &cells, const char *width = "")
{
    static const column columns[] = {{"Name", 0}, {"N", COLUMN_RIGHT}, {"About", COLUMN_WRAP}};
    table rows{columns, 3};
    for (const std::string &cell : cells)
        table_text(&rows, STYLE_PLAIN, cell.c_str());
    setenv("COLUMNS", width, 1);
    return written([&](FILE *to) { EXPECT_EQ(table_print(&rows, to), 0); });
}

} // namespace

TEST(Text, DigitsAreGroupedInThrees)
{
    EXPECT_STREQ(grouped_count(0).text, "0");
    EXPECT_STREQ(grouped_count(-999).text, "-999");
    EXPECT_STREQ(grouped_count(1000).text, "1,000");
    EXPECT_STREQ(grouped_count(INT64_MIN).text, "-9,223,372,036,854,775,808");
    EXPECT_STREQ(grouped_real(999999.9996, 3).text, "1,000,000.000");
    EXPECT_STREQ(grouped_real(0.12345, 5).text, "0.12345");
    EXPECT_STREQ(grouped_real(-1e300, 2).text, "-1.00e+300");
}

TEST(Text, ControlAndMalformedBytesAreSpeltOut)
{
    EXPECT_EQ(shown("a\033[2J\nb"), "a\\x1b[2J\\x0ab");
    EXPECT_EQ(shown("\xc2\x9b \xff"), "\\xc2\\x9b \\xff");
    EXPECT_EQ(shown("größe 計"), "größe 計");
}

TEST(Text, ColourShowsOnATerminalUnlessRefused)
{
    int keyboard = -1, screen = -1;
    if (openpty(&keyboard, &screen, nullptr, nullptr, nullptr) != 0)
        GTEST_SKIP() << "there is no pseudo-terminal";
    FILE *stream = fdopen(screen, "w");
    setenv("TERM", "xterm", 1);
    for (const char *refusal : {"", "1"}) {
        setenv("NO_COLOR", refusal, 1);
        text_print(stream, STYLE_BAD, "x");
    }
    fputs(".", stream);
    fflush(stream);
    std::string seen;
    for (char letter = 0; letter != '.' && read(keyboard, &letter, 1) == 1;)
        seen += letter;
    EXPECT_EQ(seen, "\033[31mx\033[0mx.");
    fclose(stream);
    close(keyboard);
}

TEST(Table, ColumnsAlignByWidthOnScreen)
{
    EXPECT_EQ(printed({"計測器", "1", "wide", "é", "100", ""}), "Name      N  About\n"
                                                                "計測器    1  wide\n"
                                                                "é       100\n");
}

TEST(Table, OneLongNameDoesNotSqueezeEveryRow)
{
    static const column columns[] = {{nullptr, COLUMN_SPILL}, {nullptr, COLUMN_WRAP}};
    table rows{columns, 2};
    std::string name(39, 'n');
    for (const char *text : {"a", "first", name.c_str(), "second"})
        table_text(&rows, STYLE_PLAIN, text);
    setenv("COLUMNS", "40", 1);
    EXPECT_EQ(written([&](FILE *to) { table_print(&rows, to); }),
              "a" + std::string(33, ' ') + "first\n" + name + "\n" + std::string(34, ' ') +
                  "second\n");
}

TEST(Table, AnEmptyColumnIsLeftOut)
{
    EXPECT_EQ(printed({"a", "", "b"}), "Name  About\na     b\n");
}

TEST(Table, ProseWrapsToEveryWidthAndLosesNoWord)
{
    std::string prose = "one two three four five six seven eight nine ten eleven twelve thirteen";
    for (size_t width = 20; width < 100; width++) {
        std::istringstream lines(
            printed({"some_name", "1,000", prose}, std::to_string(width).c_str()));
        std::string words;
        for (std::string line, word; std::getline(lines, line);) {
            EXPECT_LE(line.size(), width) << line;
            for (std::istringstream parts(line); parts >> word;)
                words += word + " ";
        }
        EXPECT_TRUE(contains(words, "some_name 1,000 " + prose));
    }
}

TEST(Cells, TextStaysTextAndNumbersStayNumbers)
{
    EXPECT_EQ(written([](FILE *to) {
                  cells row{to};
                  for (const char *text : {"plain", "a,\"b\"\nc", "=1+1", "-2", "@x,y"})
                      cells_text(&row, text);
                  cells_text(&row, nullptr);
                  cells_integer(&row, -2);
                  cells_real(&row, 0.501);
                  cells_real(&row, NAN);
                  cells_end(&row);
              }),
              "plain,\"a,\"\"b\"\"\nc\",'=1+1,'-2,\"'@x,y\",,-2,0.501,\n");
}
