#include "core/remote/aws_settings.h"

#include <map>
#include <optional>
#include <sstream>

#include "core/remote/settings_files.h"
#include "core/remote/url.h"
#include "core/tensor/literal.h"
#include "core/tensor/utf8.h"

namespace loupe::remote {
namespace {

using Section = std::map<std::string, std::string>;

/// Adds the keys that it lacks, and returns whether the file has the section.
bool add_section(Section& values, const std::string& path, const std::string& name) {
    std::istringstream lines(text_in_file(path));
    bool is_inside = false;
    bool was_found = false;
    for (std::string raw; std::getline(lines, raw);) {
        const std::string_view line = trimmed(raw);
        const std::size_t equals = line.find_first_of("=:");
        if (line.starts_with('[')) {
            is_inside = trimmed(line.substr(1, line.find(']') - 1)) == name;
            was_found |= is_inside;
        } else if (is_inside && equals != std::string::npos && !line.starts_with('#') && !line.starts_with(';')) {
            values.try_emplace(lower_case(trimmed(line.substr(0, equals))), trimmed(line.substr(equals + 1)));
        }
    }
    return was_found;
}

}  // namespace

AwsSettings AwsSettings::find() {
    const std::string profile = variable_or({"AWS_PROFILE", "AWS_DEFAULT_PROFILE"}, "default");
    const std::string config = variable_or({"AWS_CONFIG_FILE"}, "~/.aws/config");
    Section values;
    bool is_known = add_section(values, variable_or({"AWS_SHARED_CREDENTIALS_FILE"}, "~/.aws/credentials"), profile);
    is_known |= add_section(values, config, "profile " + profile);
    if (profile == "default") {
        add_section(values, config, profile);
    } else if (!is_known) {
        throw_invalid("AWS_PROFILE is '" + profile + "', which neither ~/.aws/credentials nor ~/.aws/config has");
    }

    AwsSettings settings{variable_or({"AWS_ACCESS_KEY_ID"}), variable_or({"AWS_SECRET_ACCESS_KEY"}),
                         variable_or({"AWS_SESSION_TOKEN"})};
    // The three belong together, so they come from one place.
    if (settings.access_key.empty())
        settings = {values["aws_access_key_id"], values["aws_secret_access_key"], values["aws_session_token"]};
    settings.region = variable_or({"AWS_REGION", "AWS_DEFAULT_REGION"}, values["region"]);
    if (settings.region.empty()) settings.region = "us-east-1";
    settings.endpoint = variable_or({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}, values["endpoint_url"]);
    require_one_line(settings.access_key + settings.session_token, "the AWS key or session token");
    return settings;
}

}  // namespace loupe::remote
