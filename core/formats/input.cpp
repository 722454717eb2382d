#include "core/formats/input.h"

#include <atomic>
#include <map>
#include <mutex>

#include "core/formats/text.h"
#include "core/io/io_error.h"
#include "core/io/save/save.h"

namespace loupe {

namespace fs = std::filesystem;

/// What an input shares with its companions.
struct Input::Family {
    OpenOptions options;
    fs::path home;
    std::atomic<bool> has_refused_external = false;
    std::mutex mutex;
    std::map<fs::path, std::shared_ptr<const File>> files;
};

namespace {

InputPtr first_of_family(fs::path path, std::string name, const std::shared_ptr<const File>& file,
                         OpenOptions options) {
    auto family = std::make_shared<Input::Family>();
    family->options = std::move(options);
    family->home = (file ? path.parent_path() : path).lexically_normal();
    if (file) family->files[path.lexically_normal()] = file;
    return std::make_shared<Input>(std::move(path), std::move(name), file, std::move(family));
}

}  // namespace

InputPtr Input::open(const fs::path& path, OpenOptions options) {
    finish_interrupted_save(path);
    std::error_code unknown;
    if (!fs::is_directory(path, unknown)) return of(File::open(path), std::move(options));
    fs::path folder = fs::absolute(path);
    while (folder.has_relative_path() && (!folder.has_filename() || folder.filename() == "."))
        folder = folder.parent_path();
    if (folder.filename() == "..") folder = fs::weakly_canonical(folder);
    return first_of_family(std::move(folder), path_text(path), nullptr, std::move(options));
}

InputPtr Input::of(std::shared_ptr<const File> file, OpenOptions options) {
    return first_of_family(file->path(), file->name(), file, std::move(options));
}

Input::Input(fs::path path, std::string name, std::shared_ptr<const File> file, std::shared_ptr<Family> family)
    : path_(std::move(path)), name_(std::move(name)), file_(std::move(file)), family_(std::move(family)) {}

const OpenOptions& Input::options() const {
    return family_->options;
}

bool Input::is_external(const std::string& named_path) const {
    const fs::path within =
        (folder() / path_from_text(named_path)).lexically_normal().lexically_relative(family_->home);
    return within.empty() || *within.begin() == "..";
}

bool Input::has_refused_external() const {
    return family_->has_refused_external;
}

InputPtr Input::companion(const std::string& named_path) const {
    constexpr std::size_t longest_shown_bytes = 300;
    const std::string shown = "'" + abbreviated(named_path, longest_shown_bytes) + "'";
    if (named_path.empty() || named_path.find('\0') != std::string::npos) {
        throw Error(ErrorKind::BadFile, name_ + ": " + shown + " is not the name of a file");
    }
    if (is_external(named_path) && !options().follows_external) {
        family_->has_refused_external = true;
        throw Error(ErrorKind::NotImplemented,
                    name_ + ": " + shown + " lies outside the file's folder; allow that with --follow-external");
    }
    // ".." is resolved as `is_external` did it, not by the system, which would climb out of a linked folder.
    const fs::path named = path_from_text(named_path).lexically_normal();
    const fs::path path = folder() / named;
    const std::lock_guard lock(family_->mutex);
    auto found = family_->files.find(path.lexically_normal());
    if (found == family_->files.end()) {
        finish_interrupted_save(path);
        std::error_code unknown;
        if (!fs::exists(path, unknown)) throw Error(ErrorKind::NotFound, name_ + ": the file " + shown + " is missing");
        found = family_->files.emplace(path.lexically_normal(), File::open(path)).first;
    }
    return std::make_shared<Input>(path, found->second->name(), found->second, family_);
}

std::vector<std::shared_ptr<const File>> Input::files() const {
    const std::lock_guard lock(family_->mutex);
    std::vector<std::shared_ptr<const File>> all;
    for (const auto& [path, file] : family_->files) all.push_back(file);
    return all;
}

}  // namespace loupe
