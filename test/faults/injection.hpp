// Makes one allocation or one system call of a child process fail.
#pragma once

#include <cstddef>
#include <functional>

struct Fault {
    enum { allocation, system_call } kind;
    int error;  // of a system call; EMFILE strikes only those that open something
    size_t nth; // from 1; 0 for none
};

// What a child leaves behind, in memory that it shares with its parent.
struct Trial {
    bool is_injected;
    long system_call;  // the number of the one that failed
    char problem[900]; // "" if the child found nothing wrong
    long blocks;       // as the child last noted them
    size_t descriptors;
    int wait_status;
};

// Whether this kernel lets a process answer its own system calls.
bool can_fail_system_calls();

// Runs `body` in a child, which then calls exit(). The fault can strike only while it is armed.
Trial try_in_child(Fault fault, const std::function<void(Trial &)> &body);
void arm_fault(bool on);

// Allocations that have not been freed.
long live_blocks();
