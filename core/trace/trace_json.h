#pragma once

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "core/trace/simulation.h"

/// Field names are the keys in result files too.
namespace gpuworth {

template <class Enum>
concept TraceEnum = std::same_as<Enum, MemorySpace> || std::same_as<Enum, StepKind> || std::same_as<Enum, HazardKind>;

template <TraceEnum Enum>
void to_json(nlohmann::json& json, const Enum& value) {
  json = name_of(value);
}

template <TraceEnum Enum>
void from_json(const nlohmann::json& json, Enum& value) {
  const auto name = json.get<std::string>();
  const auto named = enum_named<Enum>(name);
  if (!named) throw std::invalid_argument("a trace has the unknown name '" + name.substr(0, 40) + "'");
  value = *named;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedBuffer, name, bytes, row_bytes, element_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedBinding, buffer_index, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelSource, entry, text, preamble)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedLaunch, source, bindings, scalar_bits, group_size, group_count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchRecording, buffers, launches)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SimulationRequest, recordings, is_optimized, counts_requests, max_instruction_count)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TracedArray, name, space, byte_count, row_bytes, element_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SourceSite, line, column, text, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArrayRange, array, offset, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TraceStep, kind, site, array, access_bytes, offsets, group_ranges)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TraceCounts, global_load_requests, global_load_sectors, global_store_requests,
                                   global_store_sectors, global_atomic_requests, global_atomic_sectors,
                                   global_bytes_used, shared_requests, shared_bank_conflicts, barriers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Hazard, kind, array, lines, accesses, offset, files, launch_index,
                                                generated_lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelTrace, error, is_complete, group_size, counts, hazards, arrays, sites, steps,
                                   total_step_count)

}  // namespace gpuworth
