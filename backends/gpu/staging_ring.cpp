#include "backends/gpu/staging_ring.h"

#include <atomic>
#include <cstring>
#include <deque>
#include <thread>

#include "core/base/parallel.h"

namespace gpuworth::gpu {
namespace {

/// One DMA transfer. Smaller slots cost more API calls, and larger ones delay the pipeline's start and end.
constexpr size_t max_slot_bytes = 4 * mebibyte;
constexpr size_t max_slots_per_direction = 8;
/// What one thread copies at a time. Threads share each slot, so that the first transfer starts early.
constexpr size_t piece_bytes = 256 * kibibyte;
/// Waking a thread for less than this takes longer than the copy.
constexpr size_t min_bytes_per_thread = 512 * kibibyte;
/// More threads than this already saturate the bus.
constexpr size_t max_thread_count = 16;

enum class Direction { upload, download };

/// The part of a copy that goes through one slot.
struct Chunk {
  StagedCopy copy;
  size_t slot_offset = 0;
  size_t step_index = 0;
  size_t piece_end = 0;  ///< The number of pieces in this and all earlier chunks.
  std::atomic<size_t> pending_piece_count;
};

/// The host's side of one direction: the chunks in order, and the pieces of them that threads may copy.
class CopyQueue {
 public:
  CopyQueue(Direction direction, std::span<const StagedStep> steps, const StagingSlots& slots)
      : direction_(direction), slots_(slots) {
    for (size_t step_index = 0; step_index < steps.size(); ++step_index) {
      const StagedStep& step = steps[step_index];
      for (const StagedCopy& copy : direction == Direction::upload ? step.uploads : step.downloads)
        add_chunks(copy, step_index);
    }
  }

  [[nodiscard]] size_t get_chunk_count() const { return chunks_.size(); }
  [[nodiscard]] size_t get_byte_count() const { return byte_count_; }
  [[nodiscard]] const Chunk& get_chunk(size_t index) const { return chunks_[index]; }
  [[nodiscard]] bool is_copied(size_t index) const { return chunks_[index].pending_piece_count == 0; }

  /// Lets threads copy the first `chunk_count` chunks.
  void release_chunks(size_t chunk_count) {
    chunk_count = std::min(chunk_count, chunks_.size());
    if (chunk_count > 0) released_piece_count_ = chunks_[chunk_count - 1].piece_end;
  }

  /// Any thread may call this. False if no piece is available.
  bool copy_next_piece() {
    size_t index = next_piece_index_;
    do {
      if (index >= released_piece_count_) return false;
    } while (!next_piece_index_.compare_exchange_weak(index, index + 1));
    const auto [chunk, offset] = pieces_[index];
    std::byte* pageable = chunk->copy.host_array + chunk->copy.range.offset + offset;
    std::byte* pinned = slots_.buffer->get_host_address() + chunk->slot_offset + offset;
    const size_t size = std::min(piece_bytes, chunk->copy.range.size - offset);
    direction_ == Direction::upload ? std::memcpy(pinned, pageable, size) : std::memcpy(pageable, pinned, size);
    --chunk->pending_piece_count;
    return true;
  }

 private:
  void add_chunks(const StagedCopy& copy, size_t step_index) {
    const size_t first_slot = direction_ == Direction::upload ? 0 : slots_.count_per_direction;
    byte_count_ += copy.range.size;
    for (size_t offset = 0; offset < copy.range.size; offset += slots_.slot_bytes) {
      const size_t slot_index = first_slot + chunks_.size() % slots_.count_per_direction;
      const Range range{copy.range.offset + offset, std::min(slots_.slot_bytes, copy.range.size - offset)};
      const size_t piece_count = divide_up(range.size, piece_bytes);
      Chunk& chunk =
          chunks_.emplace_back(StagedCopy{copy.host_array, copy.device_buffer, range}, slot_index * slots_.slot_bytes,
                               step_index, pieces_.size() + piece_count, piece_count);
      for (size_t piece = 0; piece < piece_count; ++piece) pieces_.emplace_back(&chunk, piece * piece_bytes);
    }
  }

  Direction direction_;
  const StagingSlots& slots_;
  size_t byte_count_ = 0;
  std::deque<Chunk> chunks_;
  std::vector<std::pair<Chunk*, size_t>> pieces_;  ///< With each one's offset in its chunk.
  alignas(64) std::atomic<size_t> next_piece_index_ = 0;
  std::atomic<size_t> released_piece_count_ = 0;
};

/// The device's side: enqueues each transfer and kernel as soon as it can run, and never blocks.
class StagedPipeline {
 public:
  StagedPipeline(GpuDevice& device, const StagingSlots& slots, std::span<const StagedStep> steps)
      : device_(device),
        slots_(slots),
        steps_(steps),
        upload_queue_(steps.size() > 1 ? QueueKind::upload : QueueKind::compute),
        download_queue_(steps.size() > 1 ? QueueKind::download : QueueKind::compute),
        uploads_(Direction::upload, steps, slots),
        downloads_(Direction::download, steps, slots) {
    uploads_.release_chunks(slots_.count_per_direction);
  }

  [[nodiscard]] size_t get_byte_count() const { return uploads_.get_byte_count() + downloads_.get_byte_count(); }
  [[nodiscard]] bool is_finished() const {
    return launched_step_count_ == steps_.size() && drained_chunk_count_ == downloads_.get_chunk_count();
  }

  /// A download's fence covers its step and all earlier ones.
  [[nodiscard]] bool has_waited_for_last_step() const {
    return drained_chunk_count_ > 0 && downloads_.get_chunk(drained_chunk_count_ - 1).step_index + 1 == steps_.size();
  }

  /// Any thread may call this.
  void copy_or_yield() {
    if (!downloads_.copy_next_piece() && !uploads_.copy_next_piece()) std::this_thread::yield();
  }

  void advance() {
    while (enqueue_next_kernel() || enqueue_next_download() || enqueue_next_upload()) {
    }
    for (; !upload_fences_.empty() && upload_fences_.front()(); upload_fences_.pop_front())
      uploads_.release_chunks(++uploaded_chunk_count_ + slots_.count_per_direction);
    for (; !download_fences_.empty() && download_fences_.front()(); download_fences_.pop_front())
      downloads_.release_chunks(++downloaded_chunk_count_);
    while (drained_chunk_count_ < downloaded_chunk_count_ && downloads_.is_copied(drained_chunk_count_))
      ++drained_chunk_count_;
  }

 private:
  bool enqueue_next_upload() {
    if (next_upload_index_ == uploads_.get_chunk_count() || !uploads_.is_copied(next_upload_index_)) return false;
    const Chunk& chunk = uploads_.get_chunk(next_upload_index_++);
    device_.copy_to_offset(upload_queue_, *slots_.buffer, {chunk.slot_offset, chunk.copy.range.size},
                           *chunk.copy.device_buffer, chunk.copy.range.offset);
    const bool is_slot_reused = next_upload_index_ + slots_.count_per_direction <= uploads_.get_chunk_count();
    if (is_slot_reused) upload_fences_.push_back(device_.record_fence(upload_queue_));
    return true;
  }

  bool enqueue_next_kernel() {
    if (launched_step_count_ == steps_.size()) return false;
    if (next_upload_index_ < uploads_.get_chunk_count() &&
        uploads_.get_chunk(next_upload_index_).step_index == launched_step_count_)
      return false;
    if (upload_queue_ != QueueKind::compute) device_.order_queues(upload_queue_, QueueKind::compute);
    if (const auto& enqueue_kernel = steps_[launched_step_count_++].enqueue_kernel) enqueue_kernel();
    return true;
  }

  bool enqueue_next_download() {
    if (next_download_index_ ==
        std::min(downloads_.get_chunk_count(), drained_chunk_count_ + slots_.count_per_direction))
      return false;
    const Chunk& chunk = downloads_.get_chunk(next_download_index_);
    if (chunk.step_index >= launched_step_count_) return false;
    if (chunk.step_index >= ordered_step_count_ && download_queue_ != QueueKind::compute) {
      device_.order_queues(QueueKind::compute, download_queue_);
      ordered_step_count_ = launched_step_count_;
    }
    device_.copy_to_offset(download_queue_, *chunk.copy.device_buffer, chunk.copy.range, *slots_.buffer,
                           chunk.slot_offset);
    download_fences_.push_back(device_.record_fence(download_queue_));
    ++next_download_index_;
    return true;
  }

  GpuDevice& device_;
  const StagingSlots& slots_;
  std::span<const StagedStep> steps_;
  /// A single step has nothing to overlap, and one queue saves ordering three.
  QueueKind upload_queue_;
  QueueKind download_queue_;
  std::deque<Fence> upload_fences_;
  std::deque<Fence> download_fences_;
  size_t next_upload_index_ = 0;
  size_t uploaded_chunk_count_ = 0;
  size_t launched_step_count_ = 0;
  size_t ordered_step_count_ = 0;  ///< The steps whose kernels the download queue waits for.
  size_t next_download_index_ = 0;
  size_t downloaded_chunk_count_ = 0;
  size_t drained_chunk_count_ = 0;  ///< Copied out of their slots.
  CopyQueue uploads_;
  CopyQueue downloads_;
};

}  // namespace

StagingRing::StagingRing(GpuDevice& device, size_t expected_bytes) : device_(device) {
  slots_.slot_bytes = round_up(std::clamp<size_t>(expected_bytes, 1, max_slot_bytes), 4 * kibibyte);
  slots_.count_per_direction = std::clamp<size_t>(expected_bytes / slots_.slot_bytes, 2, max_slots_per_direction);
  slots_.buffer = device.allocate(Memory::pinned, 2 * slots_.count_per_direction * slots_.slot_bytes);
}

void StagingRing::run_steps(std::span<const StagedStep> steps) {
  StagedPipeline pipeline(device_, slots_, steps);
  const size_t thread_limit = std::min(thread_count(), max_thread_count);
  const size_t helper_count = std::clamp<size_t>(pipeline.get_byte_count() / min_bytes_per_thread, 1, thread_limit) - 1;
  run_with_helpers(
      helper_count, [&] { pipeline.copy_or_yield(); },
      [&] {
        for (pipeline.advance(); !pipeline.is_finished(); pipeline.advance()) pipeline.copy_or_yield();
      });
  if (!pipeline.has_waited_for_last_step()) device_.wait_for_queue(QueueKind::compute);
}

}  // namespace gpuworth::gpu
