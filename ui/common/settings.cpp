#include "ui/common/settings.h"

#include <QDataStream>
#include <QDir>

#include <algorithm>

#include "ui/common/settings_file.h"

namespace loupe::ui {
namespace {

constexpr qsizetype most_recent_files = 10;

struct Spelling {
    QString key;
    /// In the order of the enum.
    QStringList names;
    int default_index = 0;
};

Spelling spelling_of(ThemeChoice /*any*/) {
    return {"theme", {"system", "light", "dark"}};
}

Spelling spelling_of(NumberFormat /*any*/) {
    return {"number_format", {"automatic", "exact", "fixed", "scientific", "hex"}};
}

Spelling spelling_of(ColorMap /*any*/) {
    return {"color_map", {"automatic", "diverging", "viridis", "magma", "cividis", "grey"}};
}

Spelling spelling_of(Scope /*any*/) {
    return {"statistics_of", {"tensor", "view", "selection"}, static_cast<int>(Scope::View)};
}

/// Qt's own formats, whose start is all that tells them from garbage.
bool is_layout(const QString& key, const QVariant& value) {
    constexpr quint32 window_mark = 0x1d9d0cb;
    constexpr quint32 splitter_mark = 0xff;
    constexpr quint32 most_panes = 16;
    QDataStream stream(value.toByteArray());
    quint32 mark = 0;
    quint32 version = 0;
    quint32 pane_count = 0;
    stream >> mark >> version >> pane_count;
    if (value.typeId() != QMetaType::QByteArray || stream.status() != QDataStream::Ok) return false;
    return key == "layout/window" ? mark == window_mark : mark == splitter_mark && pane_count <= most_panes;
}

/// Keys that this version does not know are left to the one that does.
bool fits_key(const QString& key, const QVariant& value) {
    for (const Spelling& spelling :
         {spelling_of(ThemeChoice()), spelling_of(NumberFormat()), spelling_of(ColorMap()), spelling_of(Scope())}) {
        if (key == spelling.key) return spelling.names.contains(value.toString());
    }
    if (key.startsWith("show/")) return QStringList{"true", "false", "1", "0"}.contains(value.toString());
    if (key.startsWith("layout/")) return is_layout(key, value);
    if (key != "recent_files" || !value.isValid()) return true;
    return value.canConvert<QStringList>() && std::ranges::all_of(value.toStringList(), QDir::isAbsolutePath);
}

}  // namespace

Settings::Settings() {
    StoredSettings stored = read_settings(format_version, fits_key);
    values_ = std::move(stored.values);
    is_damaged_ = stored.is_damaged;
}

void Settings::report_trouble() {
    is_reporting_ = true;
    if (!is_damaged_) return;
    const QString aside = set_settings_aside();
    is_damaged_ = aside.isEmpty();
    if (!is_damaged_) write_soon(values_);
    emit noted("Some settings could not be read, and are back at their defaults. " +
               (is_damaged_ ? "Changes last only until this window closes; to keep them, remove " +
                                  QDir::toNativeSeparators(settings_path())
                            : "The damaged file is kept as " + QDir::toNativeSeparators(aside)));
}

void Settings::add_recent_file(const QString& path) {
    QStringList others = recent_files();
    others.removeAll(path);
    store("recent_files", QStringList(path) + others.mid(0, most_recent_files - 1));
}

template <class Choice>
Choice Settings::get() const {
    const Spelling spelling = spelling_of(Choice());
    const qsizetype index = spelling.names.indexOf(values_.value(spelling.key).toString());
    return static_cast<Choice>(index < 0 ? spelling.default_index : index);
}

template <class Choice>
void Settings::set(Choice choice) {
    const Spelling spelling = spelling_of(choice);
    store(spelling.key, spelling.names.at(static_cast<int>(choice)));
}

template ThemeChoice Settings::get() const;
template NumberFormat Settings::get() const;
template ColorMap Settings::get() const;
template Scope Settings::get() const;
template void Settings::set(ThemeChoice);
template void Settings::set(NumberFormat);
template void Settings::set(ColorMap);
template void Settings::set(Scope);

void Settings::store(const QString& key, const QVariant& value) {
    if (std::exchange(values_[key], value) == value) return;
    if (!is_damaged_) write_soon({{key, value}});
    emit changed();
}

void Settings::write_soon(const QVariantMap& values) {
    writing_ = std::async(std::launch::async, [this, earlier = std::move(writing_), values]() mutable {
        if (earlier.valid()) earlier.get();
        if (write_settings(format_version, values) || std::exchange(has_failed_, true)) return;
        const QString note =
            "The settings cannot be saved, so changes to them last only until this window closes. To "
            "keep them, allow writing to " +
            QDir::toNativeSeparators(settings_path());
        const auto tell = [this, note] {
            if (is_reporting_) emit noted(note);
        };
        QMetaObject::invokeMethod(this, tell, Qt::QueuedConnection);
    });
}

}  // namespace loupe::ui
