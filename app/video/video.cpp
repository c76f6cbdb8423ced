#include "app/video/video.h"

#include "app/video/render_marker.h"
#include "core/base/file.h"
#include "core/base/output_path.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

/// A GIF counts time in hundredths of a second, and viewers slow down anything under two.
constexpr size_t fastest_gif = 50;

std::string encoding_of(FrameSize size, size_t fps, bool is_gif) {
  // A GIF's palette is known only after the last frame, so its frames wait on disk, losslessly.
  constexpr std::string_view for_gif =
      "-filter_complex vflip,split[frames][all];[all]palettegen[palette] "
      "-map [frames] -c:v qtrle -g 600 frames.mov -map [palette] -update 1 palette.png";
  // yuv420p needs even sides. The colours must be converted to BT.709 as well as tagged so.
  constexpr std::string_view for_mp4 =
      "-vf vflip,pad=ceil(iw/2)*2:ceil(ih/2)*2,"
      "scale=out_color_matrix=bt709:flags=fast_bilinear+accurate_rnd,format=yuv420p "
      "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv "
      "-c:v libx264 -preset ultrafast -crf 18 -movflags +faststart -f mp4 video";
  return fmt::format("-f rawvideo -pixel_format rgb0 -video_size {}x{} -framerate {} -i pipe:0 {}", size.width,
                     size.height, fps, is_gif ? for_gif : for_mp4);
}

}  // namespace

bool Video::is_video(const fs::path& path) {
  return lower_case_extension(path) == ".mp4" || lower_case_extension(path) == ".gif";
}

void Video::require_usable(const fs::path& path, size_t fps) {
  if (lower_case_extension(path) == ".gif" && fps > fastest_gif)
    throw InputError("a GIF cannot show more than {} frames a second", fastest_gif);
  require_writable(path);
  if (std::error_code ignored; fs::is_other(path, ignored))
    throw InputError("cannot write {}: a video needs a regular file", path.string());
  Ffmpeg::require_installed();
}

Video::Video(const fs::path& path, FrameSize size, size_t fps)
    : path_(fs::absolute(resolve_symlinks(path))),
      is_gif_(lower_case_extension(path) == ".gif"),
      draft_(path_.parent_path()),
      encoder_(draft_ / "", encoding_of(size, fps, is_gif_)) {}

void Video::add(const SharedFrame& frame) { encoder_.write(std::as_bytes(std::span(frame->pixels))); }

void Video::commit(std::string_view /*results*/) { copy_video_with_marker(finish_encoding(), path_, is_gif_); }

fs::path Video::commit_as_new_file() {
  const fs::path draft_path = finish_encoding();
  fs::path path = find_unused_path(path_);
  fs::rename(draft_path, path);
  return path;
}

fs::path Video::finish_encoding() {
  encoder_.finish();
  if (is_gif_) {
    Ffmpeg(draft_ / "",
           "-i frames.mov -i palette.png -lavfi paletteuse=dither=bayer:bayer_scale=5:diff_mode=rectangle -f gif video")
        .finish();
  }
  if (!has_content(draft_ / "video")) throw std::runtime_error("ffmpeg failed: it wrote no video");
  return draft_ / "video";
}

}  // namespace gpuworth
