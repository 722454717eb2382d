#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/container.h"

namespace loupe::conventions {

/// A tensor or group with its attributes. What is missing, unreadable or of another kind counts as not there, so
/// that a file which breaks a convention still shows what it stores.
class Node {
public:
    /// `container` outlives it.
    Node(const Container& container, std::string name);

    const std::string& name() const { return name_; }
    const Container& container() const { return *container_; }
    /// A path that starts with "/" counts from the top.
    Node child(const std::string& path) const;
    /// The top is its own parent.
    Node parent() const;

    bool is_unreadable() const { return is_unreadable_; }
    bool has(std::string_view key) const;
    /// Its items in row-major order; none if it is not there, or has very many.
    std::vector<Scalar> items(std::string_view key) const;
    /// The first item.
    std::optional<Scalar> number(std::string_view key) const;
    std::string text(std::string_view key) const;
    /// What a container says of its own accord, which has no exact value.
    std::string remark(std::string_view key) const;

    /// Throws as `Container::open` does.
    SourcePtr values() const;
    /// Null instead.
    SourcePtr try_values() const;

private:
    const Container* container_;
    std::string name_;
    std::vector<Attribute> attributes_;
    bool is_unreadable_ = false;
};

/// What an entry means, to be shown beside it.
struct Meaning {
    /// What goes in brackets after the name.
    std::string_view word;
    /// For people.
    std::string how;
    std::function<SourcePtr()> open;
};

/// The readable ones among the first `most` entries of a group. It throws only Cancelled.
std::vector<Entry> first_entries(const Container& container, const std::string& group, std::size_t most,
                                 const std::stop_token& stop = {});

bool is_real_number(DType dtype);
bool is_textual(DType dtype);
/// The last part of a path.
std::string leaf_of(const std::string& path);

}  // namespace loupe::conventions
