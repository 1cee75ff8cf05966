#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace tindra::ui {

/// Appends JSON to a string, without spaces and with keys in the order given, as Spark's reader requires.
/// It builds no tree, since a log has two lines for every task.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& text) : text_(&text) {}

  /// Bytes that are not UTF-8 become U+FFFD.
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view{text}); }
  JsonWriter& value(bool truth) { return token(truth ? "true" : "false"); }
  JsonWriter& value(double number);
  JsonWriter& value(std::integral auto number) { return integer(static_cast<std::int64_t>(number)); }

  JsonWriter& key(std::string_view name);
  JsonWriter& field(std::string_view name, const auto& content) { return key(name).value(content); }

  JsonWriter& beginObject() { return open('{'); }
  JsonWriter& beginObject(std::string_view name) { return key(name).open('{'); }
  JsonWriter& endObject() { return close('}'); }
  JsonWriter& beginArray() { return open('['); }
  JsonWriter& beginArray(std::string_view name) { return key(name).open('['); }
  JsonWriter& endArray() { return close(']'); }

  JsonWriter& list(std::string_view name, const auto& values) {
    beginArray(name);
    for (const auto& each : values) value(each);
    return endArray();
  }

 private:
  JsonWriter& integer(std::int64_t number);
  JsonWriter& token(std::string_view text);
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  std::string* text_;
  bool needsComma_ = false;
};

}  // namespace tindra::ui
