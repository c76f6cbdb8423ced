#include "app/ui/views/file_browser.h"

#include <algorithm>

#include "app/ui/views/card.h"
#include "core/base/file.h"
#include "core/io/input_files.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

constexpr float entry_height = 48;

bool can_open(const fs::path& path) {
  return std::ranges::count(name_list(".bmp", ".png", ".jpg", ".jpeg"), lower_case_extension(path)) > 0 ||
         is_matrix_file(path);
}

}  // namespace

void FileBrowser::enter(const fs::path& folder) {
  std::error_code error;
  folder_ = fs::weakly_canonical(folder, error);
  typed_ = (folder_ / "").string();
  first_shown_ = 0;
  entries_.clear();
  for (fs::directory_iterator item(folder_, error); item != fs::directory_iterator(); item.increment(error)) {
    std::error_code ignored;
    const std::string name = item->path().filename();
    const bool is_folder = item->is_directory(ignored);
    if (name.starts_with('.') || !(is_folder || (item->is_regular_file(ignored) && can_open(name)))) continue;
    entries_.push_back(
        {item->path(), is_folder ? name + "/" : name, is_folder, is_folder ? 0 : item->file_size(ignored)});
  }
  fault_ = error ? error.message() : "";
  std::ranges::sort(entries_, {}, [](const Entry& entry) { return std::pair(!entry.is_folder, entry.label); });
  if (folder_.has_relative_path()) entries_.insert(entries_.begin(), {folder_.parent_path(), "../", true, 0});
}

void FileBrowser::choose(const View& view, const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return enter(path);
  if (!is_matrix_file(path)) return view.send(action::OpenFiles{{path}});
  if (!first_matrix_.empty()) return view.send(action::OpenFiles{{first_matrix_, path}});
  first_matrix_ = path;
}

void FileBrowser::draw_entries(const View& view, Box list) {
  const auto visible = static_cast<size_t>(list.height() / entry_height);
  const auto wanted = static_cast<ptrdiff_t>(first_shown_) - static_cast<ptrdiff_t>(3 * ImGui::GetIO().MouseWheel);
  first_shown_ =
      std::clamp<ptrdiff_t>(wanted, 0, std::max<ptrdiff_t>(0, std::ssize(entries_) - static_cast<ptrdiff_t>(visible)));
  if (entries_.size() > visible) {
    Box track = list.cut_right(20).inset(6, 0);
    const float per_entry = track.height() / static_cast<float>(entries_.size());
    const Pointer pointer = view.canvas.sense(track.inset(-8, 0));
    if (pointer.drags)
      first_shown_ = std::min(entries_.size() - visible,
                              static_cast<size_t>(std::max(0.0F, pointer.at.y - track.top) / per_entry));
    track.cut_top(per_entry * static_cast<float>(first_shown_));
    view.canvas.fill(track.cut_top(std::max(8.0F, per_entry * static_cast<float>(visible))), theme::faint, 4);
  }
  std::optional<fs::path> clicked;
  for (size_t i = first_shown_; i < std::min(entries_.size(), first_shown_ + visible); ++i) {
    const Entry& entry = entries_[i];
    const std::string note = entry.is_folder ? "" : format_bytes(entry.bytes);
    if (draw_choice(view, list.cut_top(entry_height), entry.label, note, entry.path == first_matrix_))
      clicked = entry.path;
  }
  if (clicked) choose(view, *clicked);
}

void FileBrowser::draw(const View& view, bool just_opened) {
  if (just_opened) {
    first_matrix_.clear();
    enter(folder_.empty() ? "." : folder_);
  }
  Box inside = draw_card(view, "Open a picture, or two matrices", 1100, 880);
  const bool entered = draw_text_field(view, inside.cut_top(54), "##path", typed_, just_opened || refocus_);
  refocus_ = entered;
  if (entered) choose(view, folder_ / typed_);

  std::string hint = "BMP, PNG, JPEG, .npy, .mtx or CSV. Type a path, or click.";
  if (!first_matrix_.empty())
    hint = fmt::format("A is {}. Now choose B, which may be the same.", fs::path(first_matrix_).filename().string());
  view.canvas.text(inside.cut_bottom(44), fault_.empty() ? hint : fault_,
                   {Face::body, fault_.empty() ? theme::muted : theme::bad});
  draw_entries(view, inside.inset(0, 12));
}

}  // namespace gpuworth
