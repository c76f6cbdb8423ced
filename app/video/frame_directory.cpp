#include "app/video/frame_directory.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "app/video/render_marker.h"
#include "core/base/file.h"
#include "core/base/output_path.h"
#include "core/base/system.h"
#include "core/results/report_file.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view results_name = "results.json";

std::string frame_name(size_t number) { return fmt::format("frame_{:05}.png", number); }

std::optional<size_t> parse_frame_index(const std::string& name) {
  constexpr std::string_view prefix = "frame_";
  size_t index = 0;
  if (name.starts_with(prefix)) std::from_chars(name.data() + prefix.size(), name.data() + name.size(), index);
  return name == frame_name(index) ? std::optional(index) : std::nullopt;
}

/// The existing frames with an index below `frame_count`, and those that follow without a gap: the tail of a longer,
/// earlier render would pass for part of this one.
std::set<size_t> find_superseded_frames(const fs::path& directory, size_t frame_count) {
  std::set<size_t> indices;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (const auto index = parse_frame_index(entry.path().filename())) indices.insert(*index);
  }
  size_t end = frame_count;
  while (indices.contains(end)) ++end;
  indices.erase(indices.lower_bound(end), indices.end());
  return indices;
}

}  // namespace

void FrameDirectory::require_usable(const fs::path& directory, const fs::path& json_path) {
  const std::string extension = lower_case_extension(directory);
  if (std::ranges::count(name_list(".png", ".jpg", ".mov", ".mkv", ".webm", ".avi", ".json"), extension) > 0) {
    throw InputError("render writes an .mp4, a .gif or a directory of PNG frames, so --out cannot be {}",
                     directory.string());
  }
  std::error_code ignored;
  fs::path nearest = fs::absolute(directory);
  while (!fs::exists(nearest, ignored) && nearest.has_relative_path()) nearest = nearest.parent_path();
  if (!fs::is_directory(nearest, ignored))
    throw InputError("cannot write frames to {}: {} is not a directory", directory.string(), nearest.string());
  if (access(nearest.c_str(), W_OK | X_OK) != 0) {
    throw InputError("cannot write frames to {}: {}: {}", directory.string(), nearest.string(),
                     std::generic_category().message(errno));
  }
  const fs::path json_target = resolve_symlinks(json_path);
  if ((json_target.filename() == results_name || parse_frame_index(json_target.filename())) &&
      fs::equivalent(json_target.parent_path() / ".", directory, ignored)) {
    throw InputError("two outputs would both go to {}", json_path.string());
  }
}

void FrameDirectory::require_replaceable(const fs::path& output_directory, size_t frame_count,
                                         const OutputGuard& guard) {
  // "new/../frames" names an existing directory once "new" has been created.
  const fs::path directory = fs::exists(output_directory) ? output_directory : fs::weakly_canonical(output_directory);
  if (!fs::is_directory(directory)) return;
  // A directory from a release without markers has a result file, and frames in that release's layout.
  const fs::path results_path = directory / results_name;
  const bool has_results = is_result_file(results_path);
  const bool has_marked_results = has_results && has_results_marker(results_path);
  const std::string unmarked_header =
      has_results && !has_marked_results ? read_unmarked_frame_header(directory / frame_name(0)) : "";
  for (const size_t index : find_superseded_frames(directory, frame_count)) {
    const fs::path path = directory / frame_name(index);
    guard.require_render_file_replaceable(path, [&] {
      const bool is_unmarked_frame = !unmarked_header.empty() && read_unmarked_frame_header(path) == unmarked_header;
      return !fs::is_symlink(path) && (is_unmarked_frame || has_render_marker(path));
    });
  }
  guard.require_render_file_replaceable(results_path, [&] { return has_marked_results || !unmarked_header.empty(); });
}

FrameDirectory::FrameDirectory(fs::path directory)
    : directory_(std::move(directory)),
      is_new_(fs::create_directories(directory_)),
      draft_(std::make_unique<TemporaryDirectory>(directory_)) {}

FrameDirectory::~FrameDirectory() {
  draft_.reset();
  std::error_code ignored;
  if (is_new_) fs::remove(directory_, ignored);  // Only if it is empty.
}

void FrameDirectory::add(const SharedFrame& frame) {
  const bool is_repeat = std::exchange(latest_, frame) == frame;
  pending_.push_back(is_repeat ? pending_.back() : std::async(std::launch::async, [frame] {
                                                     return add_png_marker(encode_png(*frame));
                                                   }).share());
  write_until_pending(std::min<size_t>(system::core_count(), 8));
}

void FrameDirectory::write_until_pending(size_t count) {
  for (; pending_.size() > count; pending_.pop_front())
    write_file(*draft_ / frame_name(frame_count_++), pending_.front().get());
}

void FrameDirectory::commit(std::string_view results) {
  write_until_pending(0);
  write_file(directory_ / results_name, add_results_marker(std::string(results)));
  for (const size_t index : find_superseded_frames(directory_, frame_count_)) {
    const std::string name = frame_name(index);
    if (index >= frame_count_) {
      fs::remove(directory_ / name);
    } else {
      copy_owner_and_mode(directory_ / name, Descriptor(open((*draft_ / name).c_str(), O_RDONLY | O_CLOEXEC)));
    }
  }
  for (size_t frame = 0; frame < frame_count_; ++frame)
    fs::rename(*draft_ / frame_name(frame), directory_ / frame_name(frame));
}

}  // namespace gpuworth
