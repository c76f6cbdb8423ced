#pragma once

#include "app/ui/views/file_browser.h"

namespace gpuworth {

/// The cards that open over the screen. They keep only what the user is in the middle of typing.
class Dialogs {
 public:
  void draw(const View& view);

 private:
  void draw_size(const View& view, bool just_opened);

  Overlay shown_ = Overlay::none;
  std::string size_;
  std::string batch_;
  FileBrowser browser_;
};

}  // namespace gpuworth
