#pragma once

#include "app/ui/textures.h"
#include "app/ui/views/views.h"

namespace gpuworth {

class SlidePage {
 public:
  /// Over the whole screen, at the default font size, for which the slide's fit was checked.
  void draw(const View& view);

 private:
  Textures textures_;
};

}  // namespace gpuworth
