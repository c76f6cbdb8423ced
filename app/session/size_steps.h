#pragma once

#include <array>

#include "app/session/state.h"

namespace gpuworth {

/// The stops of the batch keys.
constexpr std::array<size_t, 7> batch_steps{1, 16, 256, 4096, 65'536, 1'048'576, 6'291'456};

/// The shape of the requested problem. The request is ahead of the snapshot while a problem loads, and a quick second
/// key must apply to it. Nothing until the request's files have been read.
std::optional<Shape> find_requested_shape(const State& state);

/// The index among its operation's `size_steps` of the requested problem's size, or of the nearest.
size_t find_size_step(const State& state);

}  // namespace gpuworth
