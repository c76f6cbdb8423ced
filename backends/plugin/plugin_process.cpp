#include "backends/plugin/plugin_process.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "backends/plugin/plugin_library.h"
#include "backends/plugin/plugin_module.h"
#include "backends/plugin/plugin_operation.h"
#include "core/base/error.h"
#include "core/worker/worker_process.h"

// Structured bindings make the compiler refuse a list that misses a field.
#define GPUWORTH_QUERY_FIELDS(Type, ...)           \
  template <class Archive>                         \
  void serialize(Archive& archive, Type& object) { \
    auto& [__VA_ARGS__] = object;                  \
    archive(__VA_ARGS__);                          \
  }

namespace gpuworth {
namespace plugin {

GPUWORTH_QUERY_FIELDS(Size, m, n, k, channel_count)
GPUWORTH_QUERY_FIELDS(Formula, postfix)

namespace internal {

GPUWORTH_QUERY_FIELDS(ArraySignature, label, kind, is_output, row_count, column_count, has_range, range_low, range_high)
GPUWORTH_QUERY_FIELDS(Signature, name, default_size, arrays, flop_count, relative_tolerance, absolute_tolerance)

}  // namespace internal
}  // namespace plugin

GPUWORTH_QUERY_FIELDS(RecordedBuffer, name, bytes, row_bytes, element_bytes)
GPUWORTH_QUERY_FIELDS(RecordedBinding, buffer_index, offset)
GPUWORTH_QUERY_FIELDS(KernelSource, entry, text, preamble)
GPUWORTH_QUERY_FIELDS(RecordedLaunch, source, bindings, scalar_bits, group_size, group_count)
GPUWORTH_QUERY_FIELDS(LaunchRecording, buffers, launches)

namespace {

constexpr Seconds loading_timeout{10};
/// Shorter, because the window waits for the reply.
constexpr Seconds query_timeout{3};
constexpr std::chrono::milliseconds query_poll_interval{10};

enum class QueryKind { signatures, generated_source, launches, loop_outputs };
constexpr auto names_of(QueryKind /*tag*/) {
  return name_list("loading", "tracing the kernel", "tracing the kernel", "running the loop");
}

struct Query {
  QueryKind kind = QueryKind::signatures;
  std::string operation_name{};
  ElementType type = ElementType::f32;
  plugin::Size size{};
  std::string method_id{};
  std::vector<std::vector<uint8_t>> arrays{};
};
GPUWORTH_QUERY_FIELDS(Query, kind, operation_name, type, size, method_id, arrays)

/// Has an error, or the field for the query's kind.
struct QueryReply {
  std::string error;
  std::vector<plugin::internal::Signature> signatures;
  std::string generated_source;
  LaunchRecording recording;
  std::vector<std::vector<uint8_t>> outputs;
};
GPUWORTH_QUERY_FIELDS(QueryReply, error, signatures, generated_source, recording, outputs)

template <class Message>
std::string encode_query_message(const Message& message) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(message);
  return std::move(stream).str();
}

template <class Message>
Message decode_query_message(const std::string& bytes) {
  std::istringstream stream(bytes);
  Message message;
  cereal::BinaryInputArchive{stream}(message);
  return message;
}

QueryReply run_query(const std::string& library_path, const Query& query, const std::function<bool()>& is_cancelled) {
  WorkerProcess process({std::string(plugin_query_argument), library_path});
  const Channel& channel = process.get_channel();
  channel.send(encode_query_message(query));
  const Seconds timeout = query.kind == QueryKind::signatures ? loading_timeout : query_timeout;
  for (const auto start = Clock::now(); !channel.wait(query_poll_interval);) {
    if (is_cancelled && is_cancelled()) throw Cancelled();
    if (Clock::now() - start > timeout)
      throw MethodError(Status::timeout, "stopped: still {} after {}", name_of(query.kind), format_time(timeout));
  }
  const std::optional<std::string> bytes = channel.receive();
  if (!bytes)
    throw MethodError(Status::failed, "crashed while {}: {}", name_of(query.kind), process.wait_for_exit_cause());
  auto reply = decode_query_message<QueryReply>(*bytes);
  if (!reply.error.empty()) throw MethodError(Status::failed, "{}", reply.error);
  return reply;
}

QueryReply run_shape_query(QueryKind kind, const Shape& shape, const std::string& method_id,
                           const std::function<bool()>& is_cancelled = {},
                           std::vector<std::vector<uint8_t>> arrays = {}) {
  const Query query{
      kind, std::string(shape.operation->name), shape.type, {shape.m, shape.n, shape.k}, method_id, std::move(arrays)};
  return run_query(shape.operation->plugin_file->library_path, query, is_cancelled);
}

void answer_query(Query query, const std::string& library_path, BackendRegistry registry, QueryReply& reply) {
  if (query.kind == QueryKind::signatures) {
    for (const auto& definition : load_plugin_library(library_path)) reply.signatures.push_back(definition.signature);
    return;
  }
  PluginModule loaded_module(library_path);
  loaded_module.register_operations(registry);
  const OperationDescriptor& operation = parse_operation(registry.get_operations(), "a query", query.operation_name);
  const Shape shape{&operation, query.type, query.size.m, query.size.n, query.size.k};
  const MethodDescriptor* method = registry.find_method(operation, query.method_id);
  if (query.kind == QueryKind::generated_source) reply.generated_source = method->generate_source(query.type);
  if (query.kind == QueryKind::launches)
    reply.recording = registry.get_backend(query.method_id).record_launches(*method, shape);
  if (query.kind != QueryKind::loop_outputs) return;
  Operands operands;
  const size_t input_count = count_inputs(operation);
  for (size_t index = 0; index < query.arrays.size(); ++index)
    (index < input_count ? operands.inputs : operands.outputs)
        .push_back(std::as_writable_bytes(std::span(query.arrays[index])));
  get_plugin_operation(shape).run_loop(shape, operands);
  reply.outputs.assign(query.arrays.begin() + static_cast<ptrdiff_t>(input_count), query.arrays.end());
}

}  // namespace

std::vector<plugin::internal::Signature> query_signatures(const std::string& library_path,
                                                          const std::function<bool()>& is_cancelled) {
  return run_query(library_path, {}, is_cancelled).signatures;
}

std::string query_generated_source(const Shape& shape, const std::string& method_id) {
  return run_shape_query(QueryKind::generated_source, shape, method_id).generated_source;
}

LaunchRecording query_launches(const Shape& shape, const std::string& method_id,
                               const std::function<bool()>& is_cancelled) {
  return run_shape_query(QueryKind::launches, shape, method_id, is_cancelled).recording;
}

void query_loop_outputs(const Shape& shape, const Operands& operands) {
  std::vector<std::vector<uint8_t>> arrays;
  for (const std::span<std::byte> array : operands.get_all())
    arrays.emplace_back(data_as<uint8_t>(array), data_as<uint8_t>(array) + array.size());
  const QueryReply reply = run_shape_query(QueryKind::loop_outputs, shape, {}, {}, std::move(arrays));
  for (size_t index = 0; index < operands.outputs.size(); ++index) {
    const std::vector<uint8_t>& output = reply.outputs.at(index);
    std::copy_n(output.begin(), std::min(output.size(), operands.outputs[index].size()),
                data_as<uint8_t>(operands.outputs[index]));
  }
}

void run_plugin_query_process(const BackendRegistry& registry, const std::string& library_path) {
  const Channel& channel = connect_to_parent();
  if (const std::optional<std::string> bytes = channel.receive()) {
    QueryReply reply;
    try {
      answer_query(decode_query_message<Query>(*bytes), library_path, registry, reply);
    } catch (const std::exception& error) {
      reply.error = *error.what() != '\0' ? error.what() : "an exception without a message was thrown";
    }
    channel.send(encode_query_message(reply));
  }
  std::_Exit(0);
}

}  // namespace gpuworth
