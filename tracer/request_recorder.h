#pragma once

#include <array>
#include <list>
#include <map>
#include <string_view>

#include "tracer/memory_access.h"

namespace gpuworth::tracer {

/// Joins the accesses of a warp's threads, which the simulator runs one after another, into requests: the n-th
/// execution of an instruction since the last barrier is one request. Counts them all, and keeps the first warp's.
class RequestRecorder {
 public:
  explicit RequestRecorder(KernelTrace& trace) : trace_(trace) {}

  /// `source` must outlive the launch.
  void begin_launch(std::string_view source);
  void add_access(MemoryAccess access);
  void add_barrier(const MemoryAccess& barrier);
  void end_group();
  [[nodiscard]] size_t get_pending_request_count() const { return requests_.size(); }

 private:
  struct Request {
    MemoryAccess first_access;
    std::array<int64_t, warp_size> offsets;
  };
  using RequestPosition = std::list<Request>::iterator;

  /// The requests of one instruction.
  struct Executions {
    std::vector<RequestPosition> requests;
    size_t thread = 0;
    size_t count = 0;  ///< By `thread`.
  };

  void add_to_request(const MemoryAccess& access);
  void flush_warp();
  void count_request(const Request& request);
  /// Null once the trace is full.
  TraceStep* add_step(const MemoryAccess& access);
  std::vector<ArrayRange> take_group_ranges();

  KernelTrace& trace_;
  std::string_view source_;
  bool is_first_group_ = true;
  size_t range_count_ = 0;
  std::map<size_t, std::vector<bool>> group_bytes_;  ///< By array: what `TraceStep::group_ranges` will cover.

  size_t thread_ = 0;
  std::list<Request> requests_;  ///< Of the warp of `thread_`, in program order.
  RequestPosition next_position_ = requests_.end();
  std::map<std::tuple<const void*, StepKind, size_t>, Executions> executions_;  ///< By instruction, kind and array.
};

}  // namespace gpuworth::tracer
