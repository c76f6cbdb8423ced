#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "app/presentation/caption.h"
#include "app/presentation/presentation.h"
#include "app/presentation/presentation_limits.h"
#include "core/backend/method_selection.h"
#include "core/base/control_characters.h"
#include "core/base/embedded.h"
#include "core/base/file.h"
#include "core/base/input_limit.h"
#include "core/base/text.h"
#include "core/operations/problem_shape.h"

namespace gpuworth {
namespace {

constexpr int64_t presentation_format = 1;
constexpr size_t longest_caption = 120;
constexpr size_t longest_note = 240;
constexpr auto slide_keys = name_list("bullets", "reveal", "image", "code", "highlight");

/// What is wrong, by line.
using Faults = std::vector<std::pair<size_t, std::string>>;

std::string text_in(const toml::node& value, std::string_view key) {
  if (const auto text = value.value_exact<std::string>()) return *text;
  throw InputError("{} is text, in quotes", key);
}

/// The entries of a list, or else the one value.
std::vector<const toml::node*> get_list_items(const toml::node& value, std::string_view key) {
  if (!value.is_array()) return {&value};
  if (value.as_array()->size() > max_presentation_list_length)
    throw InputError("the length of {} is past the limit of {}", key, max_presentation_list_length);
  std::vector<const toml::node*> items;
  for (const toml::node& item : *value.as_array()) items.push_back(&item);
  if (items.empty()) throw InputError("{} is empty", key);
  return items;
}

/// A list of texts, or just one.
std::vector<std::string> texts_in(const toml::node& value, std::string_view key) {
  std::vector<std::string> texts;
  for (const toml::node* item : get_list_items(value, key))
    texts.push_back(text_in(*item, fmt::format("{}{}", value.is_array() ? "each of " : "", key)));
  return texts;
}

bool read_boolean(const toml::node& value, std::string_view key) {
  if (!value.is_boolean()) throw InputError("{} is true or false", key);
  return value.value_or(false);
}

std::string read_path(const toml::node& value, std::string_view key) {
  std::string path = text_in(value, key);
  if (path.empty() || path.contains('\0')) throw InputError("{} is the path of a file", key);
  return path;
}

/// Keeps line breaks and indentation, and drops trailing whitespace.
LocatedText read_multiline_text(const toml::node& value, std::string_view key) {
  std::string text = text_in(value, key);
  std::erase(text, '\r');
  for (size_t tab = text.find('\t'); tab != std::string::npos; tab = text.find('\t', tab)) text.replace(tab, 1, "  ");
  std::string escaped;
  for (const auto line : std::views::split(text, '\n'))
    escaped += escape_control_characters(std::string_view(line)) + '\n';
  escaped.erase(escaped.find_last_not_of(" \n") + 1);
  return {escaped, value.source().begin.line};
}

/// Each run of whitespace becomes one space.
LocatedText read_paragraph(const toml::node& value, std::string_view key) {
  LocatedText paragraph = read_multiline_text(value, key);
  std::string& text = paragraph.text;
  std::ranges::replace(text, '\n', ' ');
  text.erase(std::ranges::unique(text, [](char one, char next) { return one == ' ' && next == ' '; }).begin(),
             text.end());
  text.erase(0, text.find_first_not_of(' '));
  return paragraph;
}

size_t count_in(const toml::node& value, std::string_view key, int64_t least, int64_t most) {
  const auto number = value.value_exact<int64_t>();
  if (!number || *number < least || *number > most)
    throw InputError("{} is a whole number from {} to {}", key, least, most);
  return *number;
}

class SceneReader {
 public:
  SceneReader(const toml::table& table, const BackendRegistry& registry, Faults& faults)
      : table_(table), registry_(registry), faults_(faults) {}

  Scene read(const std::filesystem::path& directory) {
    scene_.line = table_.source().begin.line;
    scene_.problem.operation =
        registry_.get_operations().front();  // Lets the other keys be checked if `problem` is wrong.
    field("view", [&](auto& value, auto key) { scene_.page = parse_enum(key, text_in(value, key), Page::slide); });
    const bool is_slide = scene_.page == Page::slide;
    is_slide ? read_slide(directory) : read_measured_scene(directory);
    field("speaker_notes", [&](auto& value, auto key) { scene_.speaker_notes = read_multiline_text(value, key); });
    field("duration", [&](const toml::node& value, auto key) {
      scene_.duration = Seconds(value.is_number() ? value.value_or(0.0) : 0);
      if (!(scene_.duration >= Seconds(0.1) && scene_.duration <= Seconds(3600)))
        throw InputError("{} is a number of seconds from 0.1 to 3600", key);
    });
    for (const auto& [key, value] : table_) {
      if (std::ranges::count(known_keys_, key.str()) > 0 || faults_.size() > max_reported_presentation_errors) continue;
      const std::string hint = std::ranges::contains(slide_keys, key.str()) ? R"( unless it has view = "slide")"
                                                                            : format_suggestion(key.str(), known_keys_);
      faults_.emplace_back(key.source().begin.line,
                           fmt::format("a {} has no key '{}'{}", is_slide ? "slide" : "scene", key.str(), hint));
    }
    return scene_;
  }

 private:
  void read_measured_scene(const std::filesystem::path& directory) {
    const size_t faults_before = faults_.size();
    if (!table_.contains("problem"))
      faults_.emplace_back(scene_.line,
                           "the scene needs a problem: " + format_operation_names(registry_.get_operations()));
    field("problem", [&](auto& value, auto key) {
      scene_.problem.operation = &parse_operation(registry_.get_operations(), key, text_in(value, key));
    });
    knows_operation_ = faults_.size() == faults_before;
    read_problem(directory);
    read_table_options();
    read_look();
    read_methods();
    for (const auto& [key, words] : {std::pair{"caption", &scene_.caption}, {"note", &scene_.note}}) {
      field(key, [&, into = words](auto& value, auto name) { *into = caption_in(value, name); });
    }
    field("name", [&](auto& value, auto key) {
      scene_.name = text_in(value, key);
      const auto is_valid = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '-' || byte == '_'; };
      if (scene_.name.empty() || !std::ranges::all_of(scene_.name, is_valid))
        throw InputError("{} has only ASCII letters, digits, - and _", key);
    });
    field("replay", [&](auto& value, auto key) {
      const std::string path = read_path(value, key);
      scene_.replay_path = path == builtin_replay_name ? path : (directory / path).string();
    });
  }

  void read_slide(const std::filesystem::path& directory) {
    Slide& slide = scene_.slide;
    if (!table_.contains("caption")) faults_.emplace_back(scene_.line, "the slide needs a caption, which is its title");
    field("caption", [&](auto& value, auto key) { slide.title = read_paragraph(value, key); });
    field("note", [&](auto& value, auto key) { slide.note = read_paragraph(value, key); });
    field("bullets", [&](const toml::node& value, auto key) {
      for (const toml::node* item : get_list_items(value, key))
        attempt(*item, [&] { slide.bullets.push_back(read_paragraph(*item, "each of bullets")); });
    });
    field("reveal", [&](auto& value, auto key) { slide.reveals_bullets = read_boolean(value, key); });
    field("image", [&](auto& value, auto key) { slide.image_path = directory / read_path(value, key); });
    field("code", [&](auto& value, auto key) { slide.code = read_multiline_text(value, key); });
    field("highlight", [&](const toml::node& value, auto key) {
      if (slide.code.text.empty()) throw InputError("{} lists lines of code, and the slide has no code", key);
      const int64_t line_count = std::ranges::count(slide.code.text, '\n') + 1;
      for (const toml::node* item : get_list_items(value, key))
        slide.highlighted_lines.push_back(count_in(*item, "each line of highlight", 1, line_count));
    });
  }

  /// Calls `take(value, key)` if the scene has the key.
  template <class Take>
  void field(std::string_view key, Take take) {
    known_keys_.push_back(key);
    if (const toml::node* value = table_.get(key)) attempt(*value, [&] { take(*value, key); });
  }

  void attempt(const toml::node& value, const std::function<void()>& work) {
    try {
      work();
    } catch (const InputError& error) {
      faults_.emplace_back(value.source().begin.line, error.what());
    }
  }

  void read_problem(const std::filesystem::path& directory) {
    Problem& problem = scene_.problem;
    field("files", [&](auto& value, auto key) {
      for (const std::string& file : texts_in(value, key)) problem.files.push_back(directory / file);
    });
    field("size", [&](const toml::node& value, auto key) {
      const std::string text = value.is_integer() ? std::to_string(value.value_or(int64_t{0})) : text_in(value, key);
      if (knows_operation_ && !text.empty()) problem.size = parse_size(*problem.operation, text);
    });
    field("type",
          [&](auto& value, auto key) { problem.type = parse_enum(key, text_in(value, key), ElementType::u32); });
    field("batch", [&](auto& value, auto key) { problem.batch = count_in(value, key, 1, max_operand_size); });
    field("seed", [&](auto& value, auto key) { problem.seed = count_in(value, key, 0, INT64_MAX); });
  }

  void read_table_options() {
    TableOptions& options = scene_.problem.table_options;
    const auto get_text = [&](const toml::node& value, std::string_view key) {
      if (!table_.contains("files"))
        throw InputError("{} applies only to text tables, and the scene has no files", key);
      if (key == "header" && value.is_boolean()) return std::string(value.value_or(false) ? "yes" : "no");
      return text_in(value, key);
    };
    field("header",
          [&](auto& value, auto key) { options.header = parse_enum(key, get_text(value, key), HeaderMode::no); });
    field("columns", [&](auto& value, auto key) { options.columns = parse_column_range(key, get_text(value, key)); });
    field("decimal",
          [&](auto& value, auto key) { options.decimal_mark = parse_decimal_mark(key, get_text(value, key)); });
  }

  void read_look() {
    scene_.metric = get_default_metric(scene_.page);
    field("time",
          [&](auto& value, auto key) { scene_.metric = parse_enum(key, text_in(value, key), Metric::first_call); });
    field("operations", [&](auto& value, auto key) {
      scene_.operations_per_upload = count_in(value, key, 1, max_operations_per_upload);
      if (scene_.page != Page::sweep || scene_.metric != Metric::round_trip)
        throw InputError("{} is only for round trips in the sweep view", key);
    });
    field("guess", [&](auto& value, auto key) { scene_.is_a_guess = read_boolean(value, key); });
  }

  void read_methods() {
    const OperationDescriptor& operation = *scene_.problem.operation;
    scene_.methods = scene_.page == Page::sweep ? select_sweep_methods(registry_, operation)
                                                : select_default_methods(registry_, operation);
    field("methods", [&](auto& value, auto key) {
      std::vector<MethodConfig> methods;
      const size_t faults_before = faults_.size();
      for (const std::string& text : texts_in(value, key))
        attempt(value, [&] { std::ranges::copy(parse_methods(text), std::back_inserter(methods)); });
      if (faults_.size() == faults_before) scene_.methods = methods;
    });
    field("beside", [&](auto& value, auto key) { scene_.beside = enter(text_in(value, key)); });
    field("select", [&](auto& value, auto key) {
      if (text_in(value, key) != auto_method) scene_.selected = enter(text_in(value, key));
    });
    Transfer transfer = Transfer::automatic;
    field("transfer",
          [&](auto& value, auto key) { transfer = parse_enum(key, text_in(value, key), Transfer::pipelined); });
    for (MethodConfig& row : scene_.methods)
      row.transfer = row.transfer == Transfer::automatic ? transfer : row.transfer;
    scene_.methods = apply_transfer(registry_, scene_.methods, Transfer::automatic);
  }

  [[nodiscard]] std::vector<MethodConfig> parse_methods(const std::string& text) const {
    const MethodConfig requested = parse_method_config(text);
    // A user's kernel is only a name here. It runs if the command line gives its file, and is greyed out if not.
    if (!knows_operation_ || (is_user_method_id(requested.method) && !is_glob(requested.method))) return {requested};
    std::vector<MethodConfig> configs;
    for (const MethodConfig& match : select_by_patterns(registry_, *scene_.problem.operation, {requested.method}))
      configs.push_back({match.method, requested.transfer});
    if (configs.empty() && !is_glob(requested.method))
      registry_.require_method(*scene_.problem.operation, requested.method);
    if (configs.empty()) throw InputError("no method matches '{}': see `gpuworth list`", requested.method);
    return configs;
  }

  /// One method, which joins the scene's if it is not among them.
  MethodConfig enter(const std::string& text) {
    if (is_glob(text)) throw InputError("name one method here, not '{}'", text);
    MethodConfig config = parse_methods(text).front();
    if (!contains_method(scene_.methods, config)) scene_.methods.push_back(config);
    return config;
  }

  [[nodiscard]] std::string caption_in(const toml::node& value, std::string_view key) const {
    std::string words = text_in(value, key);
    std::ranges::replace_if(words, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
    if (const size_t longest = key == "note" ? longest_note : longest_caption; words.size() > longest)
      throw InputError("the {} is too long for the screen: keep it to {} bytes", key, longest);
    if (knows_operation_) check_caption(words, scene_.methods);
    return words;
  }

  const toml::table& table_;
  const BackendRegistry& registry_;
  Faults& faults_;
  Scene scene_;
  bool knows_operation_ = false;
  std::vector<std::string_view> known_keys_;
};

/// Names, and the fields that use them, can be checked only once all the scenes are read.
void check_scene_references(const Presentation& presentation, Faults& faults) {
  for (const Scene& scene : presentation.scenes) {
    if (const Scene* first = presentation.find_scene(scene.name); first != nullptr && first != &scene)
      faults.emplace_back(scene.line, fmt::format("the scene at line {} is also named '{}'", first->line, scene.name));
    const auto check_reference = [&](const Field& field) {
      const Scene* source = field.scene_name.empty() ? &scene : presentation.find_scene(field.scene_name);
      if (source == nullptr) throw InputError("no scene has name = \"{}\"; for a brace, write {{{{", field.scene_name);
      if (source->page == Page::slide)
        throw InputError("a slide's field names a scene, as in {{SCENE: gpu vs cpu}}; for a brace, write {{{{");
      check_field(field, source->methods);
      return "";
    };
    std::vector<const LocatedText*> texts = scene.slide.get_texts();
    texts.push_back(&scene.speaker_notes);
    for (const LocatedText* text : texts) {
      try {
        replace_fields(text->text, check_reference);
      } catch (const InputError& error) {
        faults.emplace_back(text->line, error.what());
      }
    }
  }
}

toml::table parse_toml(const std::string& path, const std::string& text) {
  require_presentation_within_limits(path, text);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: not valid TOML: {}", path, error.source().begin.line, error.description());
  }
}

}  // namespace

Presentation parse_presentation(const std::string& path, std::string text, const BackendRegistry& registry) {
  const toml::table file = parse_toml(path, text);
  if (const int64_t format = file["format"].value_or(presentation_format); format > presentation_format) {
    throw InputError("{}: format {} is from a newer gpuworth; this one reads format {}", path, format,
                     presentation_format);
  }
  Presentation presentation{path, std::move(text), {}};
  Faults faults;
  for (const auto& [key, value] : file) {
    if (key == "format" && value.is_integer()) continue;
    if (key != "scene" || !value.is_array_of_tables()) {
      faults.emplace_back(key.source().begin.line,
                          fmt::format("'{}' does not belong here: begin each scene with [[scene]]", key.str()));
      continue;
    }
    require_within_limit(path, "scene count", value.as_array()->size(), max_presentation_scenes);
    for (const toml::node& scene : *value.as_array()) {
      if (faults.size() > max_reported_presentation_errors) break;
      presentation.scenes.push_back(
          SceneReader(*scene.as_table(), registry, faults).read(std::filesystem::path(path).parent_path()));
    }
  }
  check_scene_references(presentation, faults);
  if (faults.empty() && presentation.scenes.empty())
    faults.emplace_back(1, "there are no scenes: begin each with [[scene]]");
  if (faults.empty()) return presentation;
  std::ranges::sort(faults);
  if (faults.size() > max_reported_presentation_errors) {
    faults.resize(max_reported_presentation_errors + 1);
    faults.back().second = "further errors are not listed";
  }
  std::vector<std::string> lines;
  for (const auto& [line, fault] : faults) lines.push_back(fmt::format("{}:{}: {}", path, line, fault));
  throw InputError("{}", fmt::join(lines, "\n"));
}

Presentation read_presentation(const std::string& path, const BackendRegistry& registry) {
  if (path == stock_presentation_name)
    return parse_presentation(path, std::string(embedded_file("assets/talks/stock.toml")), registry);
  const InputFile file(path);
  require_within_limit(path, "file size in bytes", file.size(), max_presentation_bytes);
  return parse_presentation(path, file.head(file.size()), registry);
}

}  // namespace gpuworth
