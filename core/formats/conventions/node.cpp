#include "core/formats/conventions/node.h"

#include <algorithm>

#include "core/formats/text.h"
#include "core/tensor/literal.h"
#include "core/view/view_source.h"

namespace loupe::conventions {
namespace {

void rethrow_if_cancelled(const Error& error) {
    if (error.kind() == ErrorKind::Cancelled) throw;
}

}  // namespace

Node::Node(const Container& container, std::string name) : container_(&container), name_(std::move(name)) {
    name_.erase(0, name_.find_first_not_of('/'));
    try {
        attributes_ = container.attributes(name_);
    } catch (const Error& error) {
        rethrow_if_cancelled(error);
        is_unreadable_ = true;
    }
}

Node Node::child(const std::string& path) const {
    return {*container_, path.starts_with('/') ? path : name_ + "/" + path};
}

Node Node::parent() const {
    const std::size_t slash = name_.rfind('/');
    return {*container_, slash == std::string::npos ? "" : name_.substr(0, slash)};
}

bool Node::has(std::string_view key) const {
    return std::ranges::find(attributes_, key, &Attribute::name) != attributes_.end();
}

std::vector<Scalar> Node::items(std::string_view key) const {
    constexpr std::int64_t most_items = 256;
    const auto attribute = std::ranges::find(attributes_, key, &Attribute::name);
    std::vector<Scalar> all;
    if (attribute == attributes_.end() || !attribute->exact) return all;
    try {
        const Tensor exact = attribute->exact();
        const std::int64_t count = exact.shape().num_elements();
        for (std::int64_t position = 0; position < count && count <= most_items; ++position) {
            all.push_back(exact.view().at(exact.shape().unravel(position)));
        }
    } catch (const Error& error) {
        rethrow_if_cancelled(error);
    }
    return all;
}

std::optional<Scalar> Node::number(std::string_view key) const {
    const std::vector<Scalar> all = items(key);
    if (all.empty() || !is_real_number(all.front().dtype())) return std::nullopt;
    return all.front();
}

std::string Node::text(std::string_view key) const {
    constexpr std::size_t longest_text_bytes = 4096;
    const std::vector<Scalar> all = items(key);
    if (all.empty() || !is_textual(all.front().dtype())) return "";
    return abbreviated(trimmed(all.front().text()), longest_text_bytes);
}

std::string Node::remark(std::string_view key) const {
    const auto attribute = std::ranges::find(attributes_, key, &Attribute::name);
    return attribute == attributes_.end() || attribute->exact ? "" : attribute->value;
}

SourcePtr Node::values() const {
    const StoredTensor stored = container_->open(name_);
    const ViewMap map(stored.storage->shape(), stored.layout, stored.storage->dtype());
    return map.is_identity() ? stored.storage : make_view(stored.storage, map);
}

SourcePtr Node::try_values() const {
    try {
        return values();
    } catch (const Error& error) {
        rethrow_if_cancelled(error);
        return nullptr;
    }
}

std::vector<Entry> first_entries(const Container& container, const std::string& group, std::size_t most,
                                 const std::stop_token& stop) {
    std::vector<Entry> entries;
    std::stop_source enough;
    const std::stop_callback passed_on(stop, [&] { enough.request_stop(); });
    const auto add = [&](Entry entry) {
        if (entries.size() < most) entries.push_back(std::move(entry));
        if (entries.size() == most) enough.request_stop();
    };
    try {
        container.list(group, add, enough.get_token());
    } catch (const Error&) {
        // It was stopped, or the listing proper will tell what is wrong.
    }
    throw_if_stopped(stop);
    std::erase_if(entries, [](const Entry& entry) { return !entry.error.empty(); });
    return entries;
}

bool is_real_number(DType dtype) {
    return dtype.is_integer() || dtype.kind() == DType::Kind::Float;
}

bool is_textual(DType dtype) {
    return dtype.kind() == DType::Kind::Text || dtype.kind() == DType::Kind::Bytes;
}

std::string leaf_of(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

}  // namespace loupe::conventions
