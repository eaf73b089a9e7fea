# Reads "name|label|target of tally.h|target of libpapi" rows, then the subjects' figures, and prints
# them side by side. A target such as 3x is a multiple of the floor. Exits with 1 if one is missed.
function cell(subject, name) {
    return (subject, name) in figure ? figure[subject, name] : "-"
}

function judged(subject, name, target) {
    if (target == "")
        return ""
    if (target ~ /x$/)
        target = (target + 0) * figure["floor", name]
    if (!((subject, name) in figure) && subject == "libpapi")
        return "(" target ")"
    if ((subject, name) in figure && figure[subject, name] <= target + 0)
        return "(" target ")"
    missed = 1
    return "(" target ") MISSED"
}

NR == FNR { rows[++count] = $0; next }
{ figure[$1, $2] = $3 }

END {
    format = "%-36s %8s %9s %-17s %9s %-17s %11s\n"
    printf format, "", "floor", "tally.h", "(target)", "libpapi", "(target)", "Debian PAPI"
    for (i = 1; i <= count; i++) {
        split(rows[i], row, "|")
        printf format, row[2], cell("floor", row[1]),
            cell("tally", row[1]), judged("tally", row[1], row[3]),
            cell("libpapi", row[1]), judged("libpapi", row[1], row[4]), cell("debian", row[1])
    }
    exit missed
}
