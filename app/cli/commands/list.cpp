#include "app/cli/commands/commands.h"
#include "app/cli/output_options.h"
#include "app/cli/terminal/table.h"
#include "app/cli/terminal/terminal.h"
#include "core/base/text.h"
#include "core/results/json.h"

namespace gpuworth {
namespace {

/// Empty if the method can run.
std::string find_unavailable_reason(BenchmarkClient& client, const MethodDescriptor& method) {
  const DeviceList& list = client.list_devices(get_backend_name(method.id));
  if (list.devices.empty()) return list.unavailable_reason;
  return method.get_unavailable_reason != nullptr ? method.get_unavailable_reason() : "";
}

}  // namespace

ExitCode list_command(const Options& options) {
  const BackendRegistry& registry = *options.registry;
  const auto client = open_client(options);
  Json json{{"devices", Json::array()}, {"methods", Json::array()}, {"presets", Json::array()}};

  Table devices({"id", "kind", "name", "driver"});
  for (const BackendDescriptor& backend : registry.get_backends()) {
    const DeviceList& list = client->list_devices(backend.name);
    if (list.devices.empty()) devices.add({std::string(backend.name), "none: " + list.unavailable_reason});
    for (const DeviceInfo& device : list.devices) {
      devices.add({device.id, std::string(name_of(device.kind)), device.name, device.driver});
      json["devices"].push_back(to_json(device));
    }
  }
  std::string text = "Devices\n" + devices.text();

  for (const OperationDescriptor* operation : registry.get_operations()) {
    Table methods({"method", "idea"});
    for (const MethodDescriptor* method : registry.get_methods(*operation)) {
      const std::string reason = find_unavailable_reason(*client, *method);
      methods.add({method->id, reason.empty() ? std::string(method->description) : "(unavailable: " + reason + ")"});
      json["methods"].push_back({{"method", method->id},
                                 {"op", operation->name},
                                 {"types", get_names(method->get_element_types())},
                                 {"available", reason.empty()},
                                 {"reason", reason},
                                 {"idea", method->description}});
    }
    text += fmt::format("\nMethods for {}\n{}", operation->name, methods.text());
  }

  Table presets({"name", "story"});
  for (const Preset& preset : registry.get_presets()) {
    presets.add({preset.name, preset.description});
    json["presets"].push_back({{"name", preset.name}, {"story", preset.description}});
  }
  if (options.json_path != standard_output_path) print(text + "\nPresets\n" + presets.text());
  if (options.json_path) deliver(*options.json_path, to_text(json));
  return ExitCode::success;
}

}  // namespace gpuworth
