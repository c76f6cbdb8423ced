#pragma once

#include "core/base/units.h"

namespace gpuworth {

/// While one lives, `Clock` moves only when told to, so that measuring does not depend on the machine's load.
class PausedClock {
 public:
  PausedClock();
  PausedClock(const PausedClock&) = delete;
  PausedClock& operator=(const PausedClock&) = delete;
  ~PausedClock();

  static void advance(Milliseconds length);
};

}  // namespace gpuworth
