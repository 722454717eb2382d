#include "core/formats/sharded/model_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <tuple>

#include "core/formats/safetensors/safetensors.h"
#include "core/formats/text.h"
#include "core/formats/torch/torch.h"
#include "core/io/io_error.h"
#include "core/remote/location.h"

namespace loupe::sharded {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

/// A folder with more entries than this is a data set, not a model.
constexpr std::size_t most_folder_entries = 20'000;

// Both with the preferred one first.
constexpr std::array usual_stems{"model"sv,           "diffusion_pytorch_model"sv, "pytorch_model"sv,
                                 "open_clip_model"sv, "open_clip_pytorch_model"sv, "adapter_model"sv};
constexpr std::array weight_extensions{"safetensors"sv, "bin"sv, "pt"sv, "pth"sv, "ckpt"sv};

struct FolderListing {
    std::set<std::string> files;
    std::set<std::string> folders;
};

FolderListing list_remote_folder(const Input& input, const std::string& path) {
    const remote::Location folder = input.remote_folder().child(path);
    FolderListing listing;
    const bool is_whole = folder.list([&](const std::string& name, bool is_folder) {
        if (!name.starts_with('.') && is_utf8(name)) (is_folder ? listing.folders : listing.files).insert(name);
        return listing.files.size() + listing.folders.size() < most_folder_entries;
    });
    if (!is_whole) return {};
    const bool shows_weights = std::ranges::any_of(listing.files, [](const std::string& name) {
        return std::ranges::count(weight_extensions, name.substr(name.rfind('.') + 1)) > 0;
    });
    if (folder.lists_all() || shows_weights || !path.empty()) return listing;
    // The server shows no index, so the usual names are tried.
    for (const char* name :
         {"model.safetensors.index.json", "model.safetensors", "pytorch_model.bin.index.json", "pytorch_model.bin"}) {
        if (folder.child(name).open(input.cache(), 1)) return {{name}};
    }
    return listing;
}

FolderListing list_folder(const Input& input, const std::string& path) {
    if (input.remote()) return list_remote_folder(input, path);
    const fs::path folder = input.folder() / path_from_text(path);
    FolderListing listing;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        if (listing.files.size() + listing.folders.size() == most_folder_entries) return {};
        std::string name = path_text(entry->path().filename());
        std::error_code unknown;
        if (name.starts_with('.') || !is_utf8(name)) continue;
        (entry->is_directory(unknown) ? listing.folders : listing.files).insert(std::move(name));
    }
    return listing;
}

/// What the name of a file says, as in "model.fp16-00001-of-00004.safetensors".
struct Candidate {
    std::string file;
    Weights::Kind kind = Weights::Kind::Single;
    /// The name without a shard's numbers and an index's words: "model.fp16.safetensors".
    std::string whole;
    /// Positions in the two lists above; past the end for another stem.
    std::ptrdiff_t stem = 0;
    std::ptrdiff_t extension = 0;
    bool is_variant = false;
    /// Of the "-00001-of-00004" in `file`.
    std::size_t numbers_at = 0;

    bool is_usual() const { return stem < std::ssize(usual_stems); }
    auto preference() const { return std::tuple(stem == std::ssize(usual_stems), is_variant, extension, stem, kind); }
};

constexpr std::string_view numbers_pattern = "-00000-of-00000";

std::optional<std::size_t> find_shard_numbers(std::string_view name) {
    const auto fits = [](char c, char wanted) { return wanted == '0' ? c >= '0' && c <= '9' : c == wanted; };
    const auto found = std::search(name.begin(), name.end(), numbers_pattern.begin(), numbers_pattern.end(), fits);
    return found == name.end() ? std::nullopt : std::optional<std::size_t>(found - name.begin());
}

std::optional<Candidate> candidate_of(const std::string& file) {
    Candidate candidate{.file = file, .whole = file};
    std::string& whole = candidate.whole;
    if (const std::size_t at = file.rfind(".index."); at != std::string::npos && file.ends_with(".json")) {
        // A variant follows "index", as in "model.safetensors.index.fp16.json", but comes before a shard's extension.
        const std::string variant = file.substr(at + 6, file.size() - at - 11);
        whole.resize(at);
        whole.insert(std::min(whole.rfind('.'), whole.size()), variant);
        candidate.kind = Weights::Kind::Index;
    } else if (const auto numbers_at = find_shard_numbers(file)) {
        whole.erase(*numbers_at, numbers_pattern.size());
        candidate.numbers_at = *numbers_at;
        candidate.kind = Weights::Kind::Shards;
    }
    const std::size_t first_dot = whole.find('.');
    const std::size_t last_dot = whole.rfind('.');
    if (last_dot == std::string::npos) return std::nullopt;
    const std::string extension = lower_case(whole.substr(last_dot + 1));
    candidate.extension = std::ranges::find(weight_extensions, extension) - weight_extensions.begin();
    if (candidate.extension == std::ssize(weight_extensions)) return std::nullopt;
    candidate.stem = std::ranges::find(usual_stems, whole.substr(0, first_dot)) - usual_stems.begin();
    candidate.is_variant = first_dot != last_dot;
    // "model.epoch3.pt" is one checkpoint of many, not a variant.
    if (candidate.is_variant && candidate.extension > 1) candidate.stem = std::ssize(usual_stems);
    return candidate;
}

/// One for each set of files, the preferred one first.
std::vector<Candidate> candidates_in(const FolderListing& listing) {
    std::vector<Candidate> candidates;
    for (const std::string& file : listing.files) {
        if (auto candidate = candidate_of(file)) candidates.push_back(*std::move(candidate));
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::preference);
    std::set<std::string> seen;
    std::erase_if(candidates, [&](const Candidate& candidate) { return !seen.insert(candidate.whole).second; });
    return candidates;
}

Weights weights_of(const Candidate& candidate, const std::string& prefix, std::string group) {
    if (candidate.kind != Weights::Kind::Shards) return {std::move(group), candidate.kind, {prefix + candidate.file}};
    Weights weights{std::move(group), candidate.kind};
    const int own = std::stoi(candidate.file.substr(candidate.numbers_at + 1, 5));
    const int count = std::stoi(candidate.file.substr(candidate.numbers_at + 10, 5));
    // The candidate is the lowest shard that is there. A few writers count from 0.
    for (int number = std::min(own, 1); number < std::max(std::min(own, 1) + count, own + 1); ++number) {
        std::string file = candidate.file;
        weights.files.push_back(prefix + file.replace(candidate.numbers_at + 1, 5, fmt::format("{:05}", number)));
    }
    return weights;
}

/// A file of any name counts only by its content. A local one does not become a companion for being looked at.
bool holds_weights(const Input& folder, const std::string& file) {
    try {
        const InputPtr input = folder.remote() ? folder.companion(file)
                                               : Input::open(folder.folder() / path_from_text(file), folder.options());
        return input->file() && (safetensors_format().recognises(*input) || torch_format().recognises(*input));
    } catch (const Error&) {
        return false;
    }
}

/// The snapshot that a repository in a Hugging Face cache calls main, with a "/" after it.
std::string main_snapshot(const Input& folder) {
    if (folder.remote()) return "";
    try {
        const std::string commit = File::open(folder.folder() / "refs" / "main")->read_start(40);
        return commit.find_first_not_of("0123456789abcdef") == std::string::npos ? "snapshots/" + commit + "/" : "";
    } catch (const Error&) {
        return "";
    }
}

}  // namespace

std::vector<Weights> find_weights(const Input& folder) {
    const std::string top = main_snapshot(folder);
    const FolderListing listing = list_folder(folder, top);
    const std::vector<Candidate> candidates = candidates_in(listing);
    const bool is_pipeline = listing.files.contains("model_index.json");
    if (!is_pipeline && !candidates.empty() && candidates.front().is_usual()) {
        return {weights_of(candidates.front(), top, "")};
    }

    std::vector<Weights> found;
    for (const Candidate& candidate : candidates) {
        if (is_pipeline || (candidate.kind == Weights::Kind::Single && !holds_weights(folder, top + candidate.file))) {
            continue;
        }
        found.push_back(weights_of(candidate, top, candidate.whole));
    }
    if (found.size() == 1) found.front().group.clear();
    if (!found.empty()) return found;

    // A request for each folder of a data set would take long.
    constexpr std::size_t most_remote_parts = 32;
    if (folder.remote() && listing.folders.size() > most_remote_parts) return found;
    for (const std::string& part : listing.folders) {
        const auto inner = candidates_in(list_folder(folder, top + part));
        if (inner.empty() || !inner.front().is_usual()) continue;
        found.push_back(weights_of(inner.front(), top + part + "/", part));
    }
    return found;
}

}  // namespace loupe::sharded
