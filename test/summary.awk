# Condenses the output of `ctest --verbose`: a line for each suite, the reason for each skip, and
# the output of each failure. Appends "passed failed skipped" to the file `totals`.
# Each GoogleTest case counts as one test, and so does a suite that has none.

function finish_case(id, verdict, name)
{
    if (verdict == "OK") {
        passed[id]++
    } else if (verdict == "SKIPPED") {
        skipped[id]++
        sub(/^[^\n]*: Skipped\n/, "", output[id])
        gsub(/\n+/, " ", output[id])
        notes[id] = notes[id] "    skipped " name ": " output[id] "\n"
    } else {
        failed[id]++
        notes[id] = notes[id] "    FAILED " name "\n" output[id]
    }
    output[id] = running[id] = ""
}

function finish_suite(id, name, result)
{
    if (result ~ /Skipped/) {
        finish_case(id, "SKIPPED", name)
    } else if (result !~ /Passed/) {
        if (!failed[id] || running[id]) # a crash, a leak or a time-out
            finish_case(id, "FAILED", (running[id] ? running[id] : name) " " result)
    } else if (!passed[id] && !skipped[id]) {
        passed[id] = 1
    }
    printf "  %-46s %4d passed%s%s%s\n%s", name, passed[id],
           failed[id] ? ", " failed[id] " FAILED" : "",
           skipped[id] ? ", " skipped[id] " skipped" : "",
           match(result, /[0-9.]+ sec/) ? "  (" substr(result, RSTART, RLENGTH - 2) ")" : "", notes[id]
    fflush()
    all_passed += passed[id]; all_failed += failed[id]; all_skipped += skipped[id]
    passed[id] = failed[id] = skipped[id] = 0
    notes[id] = output[id] = running[id] = ""
}

match($0, /^[0-9]+: /) {
    id = $1 + 0
    line = substr($0, RLENGTH + 1)
    if (line ~ /^\[ RUN +\] /) {
        running[id] = $NF
        output[id] = ""
    } else if (running[id] && match(line, /\[ +(OK|FAILED|SKIPPED) +\] /) &&
               index(substr(line, RSTART + RLENGTH), running[id]) == 1) {
        verdict = substr(line, RSTART, RLENGTH)
        gsub(/[^A-Z]/, "", verdict)
        finish_case(id, verdict, running[id])
    } else if (line !~ /^(Test command|Working Directory|Test timeout computed)/) {
        output[id] = output[id] line "\n"
    }
    next
}

match($0, /Test +#[0-9]+: /) {
    id = substr($0, RSTART, RLENGTH)
    gsub(/[^0-9]/, "", id)
    result = name = substr($0, RSTART + RLENGTH)
    sub(/ .*/, "", name)
    sub(/^[^ ]+ \.* */, "", result)
    finish_suite(id + 0, name, result)
}

END { print all_passed + 0, all_failed + 0, all_skipped + 0 >> totals }
