#pragma once

#include "app/presentation/presentation.h"
#include "tests/support/test_registry.h"

namespace gpuworth {

/// A talk without slides that the built-in H100 results can play.
inline Presentation read_charts_talk() {
  return read_presentation(GPUWORTH_SOURCE_DIRECTORY "/tests/support/charts_talk.toml", get_test_registry());
}

}  // namespace gpuworth
