#pragma once

#include <map>

#include "core/formats/formats.h"

namespace loupe::test {

/// Opens a file or folder by its content, with a cache of its own unless the options have one.
std::unique_ptr<Container> open_container(const std::filesystem::path& path, OpenOptions options = {});

/// Every entry of every group, by name.
std::map<std::string, Entry> entries_by_name(const Container& container);

/// The tensor itself: its layout over its storage.
SourcePtr stored_source(const Container& container, const std::string& name);

/// A file of tests/data.
std::filesystem::path fixture_path(std::string_view name);

}  // namespace loupe::test
