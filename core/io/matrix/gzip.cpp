// Random access to a gzip stream in bounded memory: a read resumes from the nearest saved decompressor state.

#include "core/io/matrix/gzip.h"

#include <zlib.h>

#include <deque>
#include <mutex>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/matrix/text_file.h"

namespace gpuworth {
namespace {

/// Past this size, a higher compression ratio is rejected as a decompression bomb.
constexpr size_t max_size_at_any_ratio = 512 * mebibyte;
constexpr size_t max_compression_ratio = 100;
/// A saved state takes 40 KB.
constexpr size_t max_checkpoint_count = 256;
constexpr size_t max_recent_state_count = 64;
constexpr size_t inflate_chunk_size = 64 * kibibyte;

/// A position in the decompressed stream.
class Inflater {
 public:
  explicit Inflater(const InputFile& file) : file_(file) {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater& other)
      : file_(other.file_),
        input_offset_(other.input_offset_),
        output_offset_(other.output_offset_),
        is_at_member_end_(other.is_at_member_end_) {
    // inflateCopy only reads its source.
    if (inflateCopy(&stream_, const_cast<z_stream*>(&other.stream_)) != Z_OK) throw std::bad_alloc();
  }
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  [[nodiscard]] size_t get_input_offset() const { return input_offset_; }
  [[nodiscard]] size_t get_output_offset() const { return output_offset_; }
  [[nodiscard]] bool is_at_end() const { return is_at_member_end_ && input_offset_ == file_.size(); }

  /// Fills `output` unless the stream ends first.
  void read_bytes(std::span<std::byte> output) {
    std::string input;
    stream_.avail_in = 0;
    while (!output.empty() && !is_at_end()) {
      if (is_at_member_end_) inflateReset(&stream_);
      if (stream_.avail_in == 0) {
        input = file_.text(input_offset_, std::min(inflate_chunk_size / 4, file_.size() - input_offset_));
        stream_.next_in = reinterpret_cast<Bytef*>(input.data());
        stream_.avail_in = input.size();
      }
      const size_t input_size = stream_.avail_in;
      const size_t output_size = std::min(output.size(), gibibyte);
      stream_.next_out = reinterpret_cast<Bytef*>(output.data());
      stream_.avail_out = output_size;
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status == Z_BUF_ERROR) throw InputError("{}: the gzip stream is truncated", file_.path());
      if (status != Z_OK && status != Z_STREAM_END) {
        throw InputError("{}: the gzip stream is corrupt: {}", file_.path(),
                         stream_.msg != nullptr ? stream_.msg : zError(status));
      }
      is_at_member_end_ = status == Z_STREAM_END;
      input_offset_ += input_size - stream_.avail_in;
      output_offset_ += output_size - stream_.avail_out;
      output = output.subspan(output_size - stream_.avail_out);
    }
  }

  void skip_to_offset(size_t offset) {
    std::vector<std::byte> discarded(std::min(inflate_chunk_size, offset - output_offset_));
    while (output_offset_ < offset && !is_at_end()) {
      read_bytes(std::span(discarded).first(std::min(discarded.size(), offset - output_offset_)));
    }
  }

 private:
  const InputFile& file_;
  z_stream stream_{};
  size_t input_offset_ = 0;
  size_t output_offset_ = 0;
  bool is_at_member_end_ = false;
};

class GzipFile : public InputFile {
 public:
  explicit GzipFile(SharedFile compressed) : InputFile(compressed->path()), compressed_(std::move(compressed)) {
    Inflater inflater(*compressed_);
    while (!inflater.is_at_end()) {
      if (checkpoints_.size() == max_checkpoint_count) halve_checkpoints();
      if (size_ = inflater.get_output_offset(); size_ == checkpoints_.size() * checkpoint_interval_) {
        checkpoints_.push_back(std::make_shared<const Inflater>(inflater));
      }
      inflater.skip_to_offset(size_ + mebibyte / 4);
      require_within_limits(inflater);
    }
    size_ = inflater.get_output_offset();
    if (size_ == 0) throw InputError("{}: the decompressed file is empty", path());
  }

  void read(size_t offset, std::span<std::byte> into) const override {
    if (into.empty()) return;
    Inflater inflater(*find_nearest_state(offset));
    inflater.skip_to_offset(offset);
    save_recent_state(inflater);
    inflater.read_bytes(into);
    if (inflater.get_output_offset() != offset + into.size()) {
      throw InputError("{}: the file changed while in use", path());
    }
  }

 private:
  using SavedState = std::shared_ptr<const Inflater>;

  void require_within_limits(const Inflater& inflater) const {
    const size_t size = inflater.get_output_offset();
    if (size > max_text_size) throw InputError("{}: decompressed, it is past the limit of 64 GiB for text", path());
    if (size > max_size_at_any_ratio && size > max_compression_ratio * inflater.get_input_offset()) {
      throw InputError("{}: it expands to more than {} MiB at a ratio past the limit of {}:1; decompress it first",
                       path(), max_size_at_any_ratio / mebibyte, max_compression_ratio);
    }
  }

  void halve_checkpoints() {
    for (size_t i = 1; i < checkpoints_.size() / 2; ++i) checkpoints_[i] = checkpoints_[2 * i];
    checkpoints_.resize(checkpoints_.size() / 2);
    checkpoint_interval_ *= 2;
  }

  SavedState find_nearest_state(size_t offset) const {
    SavedState nearest = checkpoints_[std::min(offset / checkpoint_interval_, checkpoints_.size() - 1)];
    const std::lock_guard lock(mutex_);
    for (const SavedState& state : recent_states_) {
      const size_t state_offset = state->get_output_offset();
      if (state_offset <= offset && state_offset > nearest->get_output_offset()) nearest = state;
    }
    return nearest;
  }

  /// Reads are mostly sequential, so this bounds their cost where checkpoints are far apart.
  void save_recent_state(const Inflater& inflater) const {
    SavedState state = std::make_shared<const Inflater>(inflater);
    const std::lock_guard lock(mutex_);
    if (recent_states_.size() == max_recent_state_count) recent_states_.pop_front();
    recent_states_.push_back(std::move(state));
  }

  SharedFile compressed_;
  size_t checkpoint_interval_ = mebibyte / 4;
  std::vector<SavedState> checkpoints_;
  mutable std::mutex mutex_;
  mutable std::deque<SavedState> recent_states_;
};

}  // namespace

SharedFile open_gzip(const SharedFile& compressed) { return std::make_shared<const GzipFile>(compressed); }

}  // namespace gpuworth
