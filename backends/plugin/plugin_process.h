#pragma once

#include "core/backend/backend_registry.h"
#include "core/backend/launch_recording.h"
#include "gpuworth/plugin.h"

/// What the parent needs from a plugin's code, besides measurements. Each query runs in a new process, whose crash,
/// timeout or exception becomes a `MethodError`. `shape.operation` is a plugin's.
namespace gpuworth {

std::vector<plugin::internal::Signature> query_signatures(const std::string& library_path,
                                                          const std::function<bool()>& is_cancelled);
/// `MethodDescriptor::generate_source` of the method, for `shape.type`.
std::string query_generated_source(const Shape& shape, const std::string& method_id);
/// `BackendDescriptor::record_launches` of the method.
LaunchRecording query_launches(const Shape& shape, const std::string& method_id,
                               const std::function<bool()>& is_cancelled);
/// Runs the plugin's loop on copies of `operands`, and copies the outputs back.
void query_loop_outputs(const Shape& shape, const Operands& operands);

/// The argument that makes this executable answer one query. The library's path follows it.
constexpr std::string_view plugin_query_argument = "--plugin-query";
[[noreturn]] void run_plugin_query_process(const BackendRegistry& registry, const std::string& library_path);

}  // namespace gpuworth
