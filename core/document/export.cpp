#include "core/document/export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>

#include "core/document/document.h"
#include "core/document/export_plan.h"
#include "core/formats/text.h"
#include "core/io/io_error.h"
#include "core/io/save/save.h"

namespace loupe {
namespace {

std::vector<std::string> extensions_of(const Exporter& exporter) {
    std::vector<std::string> extensions(1);
    for (const char c : exporter.extensions)
        c == ' ' ? void(extensions.emplace_back()) : extensions.back().push_back(c);
    return extensions;
}

/// Each reason once, after the names that have it.
std::string obstacles_text(const std::vector<ExportObstacle>& obstacles) {
    std::map<std::string, std::string> names_by_reason;
    for (const auto& [name, reason] : obstacles) {
        std::string& names = names_by_reason[reason];
        if (!name.empty()) names += fmt::format("{}'{}'", names.empty() ? "" : ", ", abbreviated(name, 200));
    }
    std::string text;
    for (const auto& [reason, names] : names_by_reason)
        text += fmt::format("{}{}{}{}", text.empty() ? "" : "; ", names, names.empty() ? "" : ": ", reason);
    return text;
}

/// `source_name` starts the errors of reading, if it is known.
std::vector<std::string> write_plan(ExportPlan plan, const ExportTarget& target, const std::string& source_name,
                                    Progress& progress) {
    std::mutex mutex;
    const auto note = [&](std::string line) {
        const std::lock_guard lock(mutex);
        plan.notes.push_back(std::move(line));
    };
    try {
        const auto output = begin_export(target.path, target.exporter->is_folder, progress);
        target.exporter->write({std::move(plan.tensors), std::move(plan.attributes), target.extension, plan.device,
                                *output, progress, note});
        output->commit();
    } catch (...) {
        const Error error = Error::from(std::current_exception());
        const bool is_about_source = source_name.empty()
                                         ? error.kind() != ErrorKind::Io
                                         : std::string_view(error.what()).starts_with(source_name + ": ");
        throw is_about_source ? error : error.about(target.name);
    }
    return std::move(plan.notes);
}

}  // namespace

ExportTarget ExportTarget::of(const std::filesystem::path& path) {
    // A shell completes the name of a folder with a slash.
    ExportTarget target{path.has_filename() ? path : path.parent_path(), path_text(path)};
    target.extension = lower_case(path_text(target.path.extension())).erase(0, 1);
    std::string known;
    for (const Format& format : formats()) {
        if (format.exporter == nullptr) continue;
        const std::vector<std::string> extensions = extensions_of(*format.exporter);
        if (std::ranges::count(extensions, target.extension) > 0) {
            target.exporter = format.exporter;
            return target;
        }
        known += fmt::format("{}.{}", known.empty() ? "" : ", ", fmt::join(extensions, ", ."));
    }
    throw Error(ErrorKind::NotImplemented,
                fmt::format("{}: {}; end the name in one of {}", target.name,
                            target.extension.empty() ? "the extension picks the format"
                                                     : "." + target.extension + " files cannot be exported",
                            known));
}

std::vector<ExportFormat> export_formats() {
    std::vector<ExportFormat> all;
    for (const Format& format : formats()) {
        if (const Exporter* exporter = format.exporter)
            all.push_back(
                {std::string(format.name), extensions_of(*exporter), exporter->holds_several, exporter->is_folder});
    }
    return all;
}

std::string export_tensor(const Source& source, const std::filesystem::path& target, Progress& progress,
                          Device device) {
    const ExportTarget chosen = ExportTarget::of(target);
    ExportPlan plan{.device = device};
    // The caller owns the source.
    plan.tensors.push_back({"", SourcePtr(SourcePtr(), &source), chosen.exporter->stored_as(source)});
    plan.notes = conversion_notes(plan.tensors, chosen);
    return fmt::format("{}", fmt::join(write_plan(std::move(plan), chosen, "", progress), "; "));
}

ExportPreview preview_export(const Document& document, const ExportRequest& request, const std::stop_token& stop) {
    ExportPlan plan = plan_export(document, request, ExportTarget::of(request.target), stop);
    return {std::ssize(plan.tensors), std::move(plan.obstacles), std::move(plan.notes)};
}

std::vector<std::string> export_document(const Document& document, const ExportRequest& request, Progress& progress) {
    const ExportTarget target = ExportTarget::of(request.target);
    ExportPlan plan = plan_export(document, request, target, progress.stop());
    if (!plan.obstacles.empty()) {
        const std::string obstacles = obstacles_text(plan.obstacles);
        if (plan.tensors.empty()) throw Error(ErrorKind::NotImplemented, document.name() + ": " + obstacles);
        const std::string count = counted(std::ssize(plan.obstacles), "tensor");
        if (!request.skips_unsupported) {
            throw Error(ErrorKind::NotImplemented,
                        fmt::format("{}: {} cannot be exported: {}; --skip-unsupported exports the rest",
                                    document.name(), count, obstacles));
        }
        plan.notes.push_back(fmt::format("left out {}: {}", count, obstacles));
    }
    try {
        for (const auto& snapshot : plan.unchecked) snapshot->check(progress);
    } catch (const Error& error) {
        throw error.about(document.name());
    }
    return write_plan(std::move(plan), target, document.name(), progress);
}

}  // namespace loupe
