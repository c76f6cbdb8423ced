#pragma once

#include <filesystem>

#include "app/ui/views/views.h"

namespace gpuworth {

/// The Open dialog. A picture opens with one click; matrices are picked as A and then B.
class FileBrowser {
 public:
  void draw(const View& view, bool just_opened);

 private:
  struct Entry {
    std::filesystem::path path;
    std::string label;
    bool is_folder;
    size_t bytes;
  };

  void enter(const std::filesystem::path& folder);
  void choose(const View& view, const std::filesystem::path& path);
  void draw_entries(const View& view, Box list);

  std::filesystem::path folder_;
  std::string typed_;
  std::string fault_;
  std::vector<Entry> entries_;
  size_t first_shown_ = 0;
  std::string first_matrix_;
  bool refocus_ = false;
};

}  // namespace gpuworth
