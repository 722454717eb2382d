#include "core/formats/sharded/shard_index.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>

#include "core/formats/json_quoted.h"
#include "core/tensor/shape.h"

namespace loupe::sharded {
namespace {

using Member = ShardIndex::Member;

Member member_from(const simdjson::dom::key_value_pair& pair) {
    std::string_view text;
    const bool is_string = pair.value.get(text) == simdjson::SUCCESS;
    return {std::string(pair.key), is_string ? std::string(text) : simdjson::minify(pair.value), is_string};
}

std::string indented_object(const std::vector<Member>& members, std::string_view indent) {
    std::string text;
    for (const Member& member : members) {
        text += fmt::format("{}\n{}  {}: {}", text.empty() ? "" : ",", indent, json_quoted(member.key),
                            member.is_string ? json_quoted(member.value) : member.value);
    }
    return text.empty() ? "{}" : fmt::format("{{{}\n{}}}", text, indent);
}

}  // namespace

bool ShardIndex::may_be(const Bytes& file) {
    const auto first_of = [](const std::string& text) { return text.find_first_not_of(" \t\r\n\xef\xbb\xbf"); };
    const std::string start = file.read_start(64);
    if (first_of(start) == std::string::npos || start[first_of(start)] != '{') return false;
    return file.read_start(1 << 20).find("\"weight_map\"") != std::string::npos;
}

ShardIndex ShardIndex::read(const Bytes& file) {
    const auto bad = [&](std::string_view cause) {
        return Error(ErrorKind::BadFile, fmt::format("{}: the index of shards {}", file.name(), cause));
    };
    if (file.size_bytes() > longest_bytes) throw bad("is longer than the limit of 100 MB");
    std::string text = file.read_start(longest_bytes);
    if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
    simdjson::dom::parser parser;
    simdjson::dom::object top;
    if (const auto error = parser.parse(text).get(top); error != simdjson::SUCCESS) {
        throw bad(fmt::format("is truncated, or not valid JSON: {}", simdjson::error_message(error)));
    }
    if (!top["weight_map"].is_object()) throw bad("has no \"weight_map\"");

    ShardIndex index;
    for (const simdjson::dom::key_value_pair pair : top) {
        simdjson::dom::object inner;
        if ((pair.key != "weight_map" && pair.key != "metadata") || pair.value.get(inner) != simdjson::SUCCESS) {
            if (pair.key != "metadata") index.others.push_back(member_from(pair));
            continue;
        }
        for (const simdjson::dom::key_value_pair item : inner) {
            Member member = member_from(item);
            if (pair.key == "metadata") {
                index.metadata.push_back(std::move(member));
            } else if (member.is_string) {
                index.weight_map.emplace_back(std::move(member.key), std::move(member.value));
            } else {
                throw bad("has something other than names of files in its \"weight_map\"");
            }
        }
    }
    return index;
}

void ShardIndex::add_to(std::string_view key, std::int64_t difference) {
    const auto member = std::ranges::find(metadata, key, &Member::key);
    if (member == metadata.end() || difference == 0) return;
    const std::string& text = member->value;
    std::int64_t count = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc()) return;
    member->value = std::to_string(std::max<std::int64_t>(checked_add(count, difference), 0));
}

std::string ShardIndex::text() const {
    std::vector<Member> files;
    for (const auto& [name, file] : weight_map) files.push_back({name, file, true});
    std::vector<Member> top{{"metadata", indented_object(metadata, "  ")},
                            {"weight_map", indented_object(files, "  ")}};
    top.insert(top.end(), others.begin(), others.end());
    return indented_object(top, "") + "\n";
}

}  // namespace loupe::sharded
