// How OpenMP's idle threads wait. Spinning suits a machine that we have to ourselves, where waking
// a thread takes as long as a small layer does. On cores that are shared it halves everyone's
// speed. The way of waiting changes no result.
#pragma once

#include "base/index.hpp"

namespace vqmorph {

/// Makes idle threads sleep if this thread has lately had to queue for a core, and spin if not. It
/// is cheap, and Observer::report calls it.
void adapt_waiting();

/// Whether a loop over so many numbers repays calling on other threads, which may be asleep.
bool worth_threads(Index numbers);

/// Leaves OpenMP as it was found, until that is next called.
void restore_waiting();

}  // namespace vqmorph
