#pragma once

#include "app/presentation/presentation.h"

namespace gpuworth {

/// Decodes each slide's image into `Slide::image`. Throws `InputError` with the unreadable ones, by line.
void load_slide_images(Presentation& presentation);

}  // namespace gpuworth
