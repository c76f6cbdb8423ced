// Both ends are the same executable, so the wire format is just each message's fields in order.

#include "core/worker/protocol.h"

#define CEREAL_FUTURE_EXPERIMENTAL  // For UserDataAdapter.
#include <cereal/archives/adapters.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

// Structured bindings make the compiler refuse a list that misses a field.
#define GPUWORTH_FIELDS(Type, ...)                  \
  template <class Archive>                          \
  void serialize(Archive& archive, Type& message) { \
    auto& [__VA_ARGS__] = message;                  \
    serialize_fields(archive, __VA_ARGS__);         \
  }

namespace gpuworth {
namespace {

template <class Archive, class Field>
void serialize_field(Archive& archive, Field& field) {
  archive(field);
}

void serialize_field(cereal::BinaryOutputArchive& archive, const OperationDescriptor*& operation) {
  archive(std::string(operation->name));
}

void serialize_field(cereal::BinaryInputArchive& archive, const OperationDescriptor*& operation) {
  std::string name;
  archive(name);
  operation = &parse_operation(cereal::get_user_data<Operations>(archive), "a message's operation", name);
}

template <class Archive, class... Fields>
void serialize_fields(Archive& archive, Fields&... fields) {
  (serialize_field(archive, fields), ...);
}

}  // namespace

GPUWORTH_FIELDS(Extent, batch, rows, columns)
GPUWORTH_FIELDS(Shape, operation, type, m, n, k, batch, shared_a, shared_b)
GPUWORTH_FIELDS(ColumnRange, first, last)
GPUWORTH_FIELDS(TableOptions, header, columns, decimal_mark)
GPUWORTH_FIELDS(Problem, operation, files, size, type, batch, seed, fill, table_options)
GPUWORTH_FIELDS(Preview, type, source, rows, columns, cells)
GPUWORTH_FIELDS(DeviceOptions, thread_count, gl_api)
GPUWORTH_FIELDS(DeviceInfo, id, name, kind, driver, memory_bytes, flushes_subnormals)
GPUWORTH_FIELDS(DeviceList, devices, unavailable_reason)
GPUWORTH_FIELDS(PeakRates, memory_bandwidth, arithmetic, tensor)
GPUWORTH_FIELDS(MethodConfig, method, transfer)
GPUWORTH_FIELDS(SourceLocation, file, line, kernel_line)
GPUWORTH_FIELDS(SourceMap::Span, first_expanded_line, first_location)
GPUWORTH_FIELDS(SourceMap, spans)
GPUWORTH_FIELDS(ExpandedSource, text, map, included_paths)
GPUWORTH_FIELDS(UserKernel, id, path, backend, operation, source, expanded, read_error)
GPUWORTH_FIELDS(VerificationResult, is_correct, error, summary, mismatch_index, mismatch_output_index)
GPUWORTH_FIELDS(PhaseTimes, upload, kernel, download)
GPUWORTH_FIELDS(SamplingPlan, min_run_count, min_duration, flushes_caches, advances_state)
GPUWORTH_FIELDS(SampleBatch, round_trips, phases, uses_device_clock, kernel_variant, verification, wrong_output_preview,
                mismatch_map)
GPUWORTH_FIELDS(ImageSize, width, height)
GPUWORTH_FIELDS(ValueRange, low, high)
GPUWORTH_FIELDS(ArrayImage, size, heat_range)
GPUWORTH_FIELDS(LiveSamplePlan, animation_time, display_size)
GPUWORTH_FIELDS(LiveSample, batch, images)
GPUWORTH_FIELDS(SharedPixelsKey, path, serial)
GPUWORTH_FIELDS(Diagnostic, line, text)
GPUWORTH_FIELDS(RaceCheck, status, summary, diagnostics)
GPUWORTH_FIELDS(FirstCallResult, transfer, duration, setup, pageable_round_trip, staged_round_trip, peak_memory,
                samples, output_preview, race_check)
GPUWORTH_FIELDS(ProblemInfo, shape, input_names, warnings, input_previews)
GPUWORTH_FIELDS(DeviceKey, backend, index, options)
GPUWORTH_FIELDS(InputsKey, problem, file_fingerprint)
GPUWORTH_FIELDS(InstanceKey, device, inputs, config, user_kernel, operation_count)
GPUWORTH_FIELDS(ListDevicesRequest, backend, options)
GPUWORTH_FIELDS(DescribeProblemRequest, inputs)
GPUWORTH_FIELDS(MeasurePeakRatesRequest, device, type)
GPUWORTH_FIELDS(CompileKernelRequest, device, kernel, type)
GPUWORTH_FIELDS(FirstCallRequest, instance, timeout)
GPUWORTH_FIELDS(CollectSamplesRequest, instance, plan)
GPUWORTH_FIELDS(CollectLiveSampleRequest, instance, plan, pixels)
GPUWORTH_FIELDS(SaveOutputRequest, instance, path)
GPUWORTH_FIELDS(ComputeSignatureRequest, instance)
GPUWORTH_FIELDS(ReleaseRequest, kept_inputs)
GPUWORTH_FIELDS(Failure, status, is_input_error, text)

template <class Archive>
void serialize(Archive& /*archive*/, WaitUntilIdleRequest& /*request*/) {}

namespace {

template <class Message>
std::string encode_message(const Message& message) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(message);
  return std::move(stream).str();
}

template <class Message>
Message decode_message(std::string_view bytes, Operations operations) {
  std::istringstream stream{std::string(bytes)};
  Message message;
  cereal::UserDataAdapter<Operations, cereal::BinaryInputArchive>{operations, stream}(message);
  return message;
}

}  // namespace

std::string encode_request(const Request& request) { return encode_message(request); }
std::string encode_response(const Response& response) { return encode_message(response); }

Request decode_request(std::string_view bytes, Operations operations) {
  return decode_message<Request>(bytes, operations);
}

Response decode_response(std::string_view bytes, Operations operations) {
  return decode_message<Response>(bytes, operations);
}

}  // namespace gpuworth
