#include "ui/redaction.hpp"

// std::regex lacks (?i), and overflows the stack on long text.
#include <boost/regex.hpp>

namespace tindra::ui {

bool redact(EnvironmentUpdate& environment, const std::string& pattern) {
  const boost::regex secret{pattern, boost::regex::perl | boost::regex::no_except};
  if (secret.status() != 0) return false;
  const auto hideIfSecret = [&](const std::string& key, std::string& value) {
    bool isSecret = false;
    try {
      isSecret = boost::regex_search(key, secret) || boost::regex_search(value, secret);
    } catch (const std::runtime_error&) {
      isSecret = true;  // It is too costly to match.
    }
    if (isSecret) value = "*********(redacted)";
  };
  for (Setting& setting : environment.settings) hideIfSecret(setting.key, setting.value);
  for (auto& [name, value] : environment.system) hideIfSecret(name, value);
  return true;
}

}  // namespace tindra::ui
