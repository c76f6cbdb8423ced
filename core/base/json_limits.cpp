#include "core/base/json_limits.h"

#include <utility>
#include <vector>

#include "core/base/file.h"
#include "core/base/input_limit.h"

namespace gpuworth {
namespace {

/// Counts the tokens of a document that arrives in chunks. The parser does the full syntax check.
class JsonLimitScanner {
 public:
  explicit JsonLimitScanner(std::string_view path) : path_(path) {}

  void scan_chunk(std::string_view chunk) {
    while (!chunk.empty() && !is_malformed_)
      chunk.remove_prefix(in_string_ ? scan_string(chunk) : scan_structure(chunk));
  }

  [[nodiscard]] bool is_malformed() const { return is_malformed_; }
  [[nodiscard]] bool is_balanced() const { return !in_string_ && key_counts_.empty(); }

 private:
  /// Returns the number of bytes consumed, as `scan_structure` does.
  size_t scan_string(std::string_view chunk) {
    size_t length = 0;
    while (length < chunk.size() && in_string_) {
      const char byte = chunk[length++];
      in_string_ = byte != '"' || is_escaped_;
      is_escaped_ = byte == '\\' && !is_escaped_;
    }
    token_bytes_ += in_string_ ? length : length - 1;
    require_within_limit(path_, "length of a string in bytes", token_bytes_, max_json_string_bytes);
    if (!in_string_) token_bytes_ = 0;
    return length;
  }

  size_t scan_structure(std::string_view chunk) {
    size_t length = 0;
    while (length < chunk.size() && !is_delimiter(chunk[length])) ++length;
    token_bytes_ += length;
    require_within_limit(path_, "length of unquoted text in bytes", token_bytes_, max_json_unquoted_bytes);
    if (length == chunk.size()) return length;
    token_bytes_ = 0;
    count_delimiter(chunk[length]);
    return length + 1;
  }

  static bool is_delimiter(char byte) {
    return byte == '"' || byte == ',' || byte == ':' || byte == '[' || byte == ']' || byte == '{' || byte == '}';
  }

  void count_delimiter(char delimiter) {
    const bool opens = delimiter == '[' || delimiter == '{';
    in_string_ = delimiter == '"';
    // Our files are one object, with nothing around it and no two strings in a row.
    if (key_counts_.empty() && (!opens || value_count_ > 0)) is_malformed_ = true;
    if (std::exchange(previous_delimiter_, delimiter) == '"' && in_string_) is_malformed_ = true;
    if (is_malformed_) return;
    // Each value is the first of its container or follows a comma.
    if (opens || delimiter == ',') require_within_limit(path_, "value count", ++value_count_, max_json_values);
    if (opens) {
      key_counts_.push_back(0);
      require_within_limit(path_, "nesting depth", key_counts_.size(), max_json_depth);
    }
    if (key_counts_.empty()) return;
    if (delimiter == ':')
      require_within_limit(path_, "key count of an object", ++key_counts_.back(), max_json_object_keys);
    if (delimiter == ']' || delimiter == '}') key_counts_.pop_back();
  }

  std::string_view path_;
  std::vector<size_t> key_counts_;  ///< One for each open array or object.
  size_t value_count_ = 0;
  size_t token_bytes_ = 0;
  char previous_delimiter_ = 0;
  bool is_malformed_ = false;
  bool in_string_ = false;
  bool is_escaped_ = false;
};

}  // namespace

ParsedJson parse_json_text(const std::string& path, std::string_view text) {
  JsonLimitScanner scanner(path);
  scanner.scan_chunk(text);
  if (scanner.is_malformed()) return ParsedJson::value_t::discarded;
  return ParsedJson::parse(text, nullptr, false);
}

ParsedJson parse_json_file(const std::string& path, size_t max_file_bytes) {
  const InputFile file(path);
  require_within_limit(path, "file size in bytes", file.size(), max_file_bytes);
  JsonLimitScanner scanner(path);
  for (size_t offset = 0; offset < file.size() && !scanner.is_malformed(); offset += mebibyte)
    scanner.scan_chunk(file.text(offset, std::min(mebibyte, file.size() - offset)));
  if (scanner.is_malformed() || !scanner.is_balanced()) return ParsedJson::value_t::discarded;
  return ParsedJson::parse(file.head(file.size()), nullptr, false);
}

}  // namespace gpuworth
