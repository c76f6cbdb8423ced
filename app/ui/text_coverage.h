#pragma once

#include "app/presentation/presentation.h"

namespace gpuworth {

/// A message, with its line, for each text on the audience's screen that this machine cannot draw correctly. They are
/// not errors, because a talk must open whatever fonts are installed. With a `scene_index`, only that scene is checked.
std::vector<std::string> find_undrawable_texts(const Presentation& presentation,
                                               std::optional<size_t> scene_index = {});

}  // namespace gpuworth
