#include <cerrno>
#include <cstdlib>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/save/places.h"
#include "core/io/save/save.h"
#include "core/io/save/temporary.h"
#include "tests/platform/checks.h"

namespace loupe::test {
namespace {

namespace fs = std::filesystem;
using FileTexts = std::map<std::string, std::string>;

/// One kind of save. The old files are open while it runs, as they are in the window.
struct SaveScene {
    std::string name;
    FileTexts before;
    FileTexts after;
    /// What the user opens.
    std::string subject;
    std::function<std::unique_ptr<PendingSave>(const fs::path& subject, Progress&)> write;
};

std::unique_ptr<PendingSave> amended(std::unique_ptr<PendingSave> save, const fs::path& path) {
    save->amend(*File::open(path)).write_text(1, "XY");
    return save;
}

std::vector<SaveScene> save_scenes() {
    const auto in_place = [](const fs::path& path, Progress& progress) {
        return begin_save(path, path, "a", progress);
    };
    return {
        {"one file",
         {{"a", "abcd"}},
         {{"a", "aXYd"}},
         "a",
         [=](const fs::path& path, Progress& progress) { return amended(in_place(path, progress), path); }},
        {"a patch",
         {{"a", "abcd"}},
         {{"a", "aXYd"}},
         "a",
         [](const fs::path& path, Progress& progress) { return amended(begin_patch(path, "a", progress), path); }},
        {"a pair of files",
         {{"a", "abcd"}, {"b", "efgh"}},
         {{"a", "aXYd"}, {"b", "eXYh"}},
         "a",
         [=](const fs::path& path, Progress& progress) {
             return amended(amended(in_place(path, progress), path), path.parent_path() / "b");
         }},
        {"a store",
         {{"s/zarr.json", "{}"}, {"s/c/0", "old"}, {"s/c/1", "gone"}},
         {{"s/zarr.json", "{}"}, {"s/c/0", "new"}, {"s/d/0", "more"}},
         "s",
         [=](const fs::path& path, Progress& progress) {
             auto save = in_place(path, progress);
             save->create("c/0").write_text(0, "new");
             save->put("d/0", std::as_bytes(std::span("more", 4)));
             save->remove("c/1");
             return save;
         }},
        {"a new folder",
         {},
         {{"s/zarr.json", "{}"}, {"s/c/0", "new"}},
         "s",
         [](const fs::path& path, Progress& progress) {
             auto save = begin_export(path, true, progress);
             save->create("zarr.json").write_text(0, "{}");
             save->create("c/0").write_text(0, "new");
             return save;
         }},
    };
}

/// The file operations that still succeed, and what befalls the next.
int calls_until_fault = 0;
bool is_fault_fatal = false;

void strike_once(platform::FileCall& call) {
    using Kind = platform::FileCall::Kind;
    // Dying before a read is dying after the operation before it.
    if (is_fault_fatal && (call.kind == Kind::Open || call.kind == Kind::Read)) return;
    if (calls_until_fault-- != 0) return;
    if (is_fault_fatal) std::_Exit(1);
    throw std::system_error(EIO, std::generic_category());
}

/// Returns whether the save said that it succeeded.
bool save_with_fault(const SaveScene& scene, const fs::path& folder, int number, bool is_fatal) {
    std::vector<std::shared_ptr<const File>> on_view;
    for (const auto& [key, text] : scene.before) on_view.push_back(File::open(folder / key));
    calls_until_fault = number;
    is_fault_fatal = is_fatal;
    platform::set_file_hook(strike_once);
    bool is_saved = true;
    try {
        Progress progress;
        scene.write(folder / scene.subject, progress)->commit();
    } catch (const Error&) {
        is_saved = false;
    }
    platform::set_file_hook(nullptr);
    return is_saved;
}

/// The text is the scene's digit, the operation's number, a space and the folder.
void die_in_save(platform::Channel& parent, const std::string& text) {
    const fs::path folder = path_from_text(text.substr(text.find(' ') + 1));
    const bool is_saved = save_with_fault(save_scenes().at(text[0] - '0'), folder, std::stoi(text.substr(1)), true);
    send_text(parent, is_saved ? "saved" : "refused");
}

void fail_each_operation(std::size_t scene_number, bool is_fatal, const fs::path& root) {
    const SaveScene scene = save_scenes()[scene_number];
    int number = 0;
    for (bool was_struck = true; was_struck; ++number) {
        const fs::path folder = root / std::to_string(number);
        platform::make_folder(folder, false);
        for (const auto& [key, text] : scene.before) {
            make_folders((folder / key).parent_path(), false, {});
            put_file(folder / key, text);
        }
        bool is_saved = false;
        if (is_fatal) {
            const auto child = start_errand(
                "die in a save", std::to_string(scene_number) + std::to_string(number) + " " + path_text(folder));
            was_struck = static_cast<bool>(refusal_of([&] { is_saved = receive_text(child->channel()) == "saved"; }));
        } else {
            is_saved = save_with_fault(scene, folder, number, false);
            was_struck = calls_until_fault < 0;
        }
        finish_interrupted_save(folder / scene.subject);
        FileTexts found = files_below(folder);
        REQUIRE(was_struck || (is_saved && found == scene.after));
        std::erase_if(found, [](const auto& file) { return !is_plain_key(file.first); });
        REQUIRE(found == scene.after || (!is_saved && found == scene.before));
    }
    REQUIRE(number > 4);
}

void a_file_set_aside_comes_back(const fs::path& folder) {
    put_file(set_aside_path(folder / "a.npy"), "old");
    REQUIRE(finish_interrupted_save(folder / "a.npy") == "an interrupted save was rolled back");
    REQUIRE(files_below(folder) == (FileTexts{{"a.npy", "old"}}));
    put_file(set_aside_path(folder / "a.npy"), "older");
    REQUIRE(finish_interrupted_save(folder / "a.npy").empty() && files_below(folder).at("a.npy") == "old");
}

}  // namespace

Errands save_errands() {
    return {{"die in a save", die_in_save}};
}

std::vector<PlatformCase> save_cases() {
    std::vector<PlatformCase> cases{{"a file set aside comes back", a_file_set_aside_comes_back}};
    const std::vector<SaveScene> scenes = save_scenes();
    for (std::size_t i = 0; i < scenes.size(); ++i) {
        for (const bool is_fatal : {false, true}) {
            cases.push_back(
                {scenes[i].name + " is old or new after " + (is_fatal ? "death" : "an error") + " at any step",
                 [=](const fs::path& folder) { fail_each_operation(i, is_fatal, folder); }});
        }
    }
    return cases;
}

}  // namespace loupe::test
