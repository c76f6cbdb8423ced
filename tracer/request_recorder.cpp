#include "tracer/request_recorder.h"

#include <utility>

#include "core/trace/request_cost.h"
#include "core/trace/source_line.h"

namespace gpuworth::tracer {

void RequestRecorder::begin_launch(std::string_view source) {
  source_ = source;
  is_first_group_ = true;
  group_bytes_.clear();
}

void RequestRecorder::add_access(MemoryAccess access) {
  if (access.thread / warp_size != thread_ / warp_size) flush_warp();
  if (std::exchange(thread_, access.thread) != access.thread) next_position_ = requests_.begin();

  const TracedArray& array = trace_.arrays[access.array];
  if (is_first_group_ && (array.space == MemorySpace::global) == (access.kind == StepKind::load)) {
    std::vector<bool>& bytes = group_bytes_[access.array];
    bytes.resize(array.byte_count);
    std::fill_n(bytes.begin() + access.offset, std::min<size_t>(access.size, array.byte_count - access.offset), true);
  }
  for (size_t remaining_bytes = access.size; remaining_bytes > 0; access.offset += max_access_bytes) {
    access.size = std::min(remaining_bytes, max_access_bytes);
    remaining_bytes -= access.size;
    add_to_request(access);
  }
}

void RequestRecorder::add_to_request(const MemoryAccess& access) {
  Executions& executions = executions_[{access.instruction, access.kind, access.array}];
  if (std::exchange(executions.thread, access.thread) != access.thread) executions.count = 0;
  if (executions.count == executions.requests.size()) {
    executions.requests.push_back(requests_.insert(next_position_, {access, {}}));
    executions.requests.back()->offsets.fill(inactive_lane);
  }
  const RequestPosition request = executions.requests[executions.count++];
  request->offsets[access.thread % warp_size] = access.offset;
  next_position_ = std::next(request);
}

void RequestRecorder::flush_warp() {
  for (const Request& request : requests_) {
    count_request(request);
    if (!is_first_group_ || thread_ >= warp_size) continue;
    if (TraceStep* step = add_step(request.first_access))
      step->offsets.assign(request.offsets.begin(), request.offsets.end());
  }
  requests_.clear();
  executions_.clear();
  next_position_ = requests_.end();
}

void RequestRecorder::count_request(const Request& request) {
  const MemoryAccess& access = request.first_access;
  TraceCounts& counts = trace_.counts;
  const MemorySpace space = trace_.arrays[access.array].space;
  const RequestCost cost = compute_request_cost(space, request.offsets, access.size);
  if (space == MemorySpace::shared) {
    ++counts.shared_requests;
    counts.shared_bank_conflicts += cost.bank_conflict_count;
    return;
  }
  const auto kind = static_cast<size_t>(access.kind);
  ++*std::array{&counts.global_load_requests, &counts.global_store_requests, &counts.global_atomic_requests}.at(kind);
  *std::array{&counts.global_load_sectors, &counts.global_store_sectors, &counts.global_atomic_sectors}.at(kind) +=
      cost.sector_count;
  counts.global_bytes_used += cost.used_bytes;
}

TraceStep* RequestRecorder::add_step(const MemoryAccess& access) {
  if (++trace_.total_step_count > max_trace_steps) return nullptr;
  SourceSite site{access.line, access.column, get_source_line(source_, access.line)};
  const auto known = std::ranges::find_if(trace_.sites, [&](const SourceSite& other) {
    return other.line == site.line && other.column == site.column && other.text == site.text;
  });
  const auto site_index = static_cast<size_t>(known - trace_.sites.begin());
  if (known == trace_.sites.end()) trace_.sites.push_back(std::move(site));
  return &trace_.steps.emplace_back(TraceStep{access.kind, site_index, access.array, access.size, {}, {}});
}

void RequestRecorder::add_barrier(const MemoryAccess& barrier) {
  flush_warp();
  ++trace_.counts.barriers;
  if (!is_first_group_) return;
  if (TraceStep* step = add_step(barrier)) step->group_ranges = take_group_ranges();
}

std::vector<ArrayRange> RequestRecorder::take_group_ranges() {
  std::vector<ArrayRange> ranges;
  for (const auto& [array, bytes] : std::exchange(group_bytes_, {})) {
    for (size_t offset = 0; offset < bytes.size(); ++offset) {
      if (!bytes[offset]) continue;
      if (offset == 0 || !bytes[offset - 1]) ranges.push_back({array, offset, 0});
      ++ranges.back().size;
    }
  }
  if (range_count_ + ranges.size() > max_trace_ranges) return {};
  range_count_ += ranges.size();
  return ranges;
}

void RequestRecorder::end_group() {
  flush_warp();
  is_first_group_ = false;
}

}  // namespace gpuworth::tracer
