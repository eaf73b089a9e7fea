#include "validate/validation.hpp"

#include "support/scratch.hpp"

#include <cmath>
#include <jansson.h>

namespace
{

double number_or_nan(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

Finding finding_of(json_t *event)
{
    const char *verdict = "";
    json_t *reason = nullptr;
    json_t *checks = nullptr;
    int emulated = 0;
    EXPECT_EQ(json_unpack(event, "{ss so sb so}", "verdict", &verdict, "reason", &reason,
                          "emulated", &emulated, "checks", &checks),
              0);
    Finding finding = {verdict, json_is_string(reason) ? json_string_value(reason) : "",
                       emulated != 0};
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const char *kernel = "";
        json_t *expected = nullptr;
        json_t *measured = nullptr;
        EXPECT_EQ(json_unpack(json_array_get(checks, i), "{ss so so ss}", "kernel", &kernel,
                              "expected", &expected, "measured", &measured, "verdict", &verdict),
                  0);
        finding.checks[kernel] = {number_or_nan(expected), number_or_nan(measured), verdict};
    }
    return finding;
}

} // namespace

Validation validate(std::vector<std::string> arguments, const std::string &rows,
                    const std::map<std::string, std::string> &environment)
{
    Scratch scratch;
    arguments.insert(arguments.begin(),
                     {"validate", "--json", "--presets", scratch.write("rows.csv", rows)});
    Validation validation = {run_tally(arguments, environment)};

    json_t *document = json_loads(validation.out.c_str(), 0, nullptr);
    json_t *events = json_object_get(document, "events");
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        validation.events[json_string_value(json_object_get(event, "name"))] = finding_of(event);
    }
    json_decref(document);
    return validation;
}
