#pragma once

#include <QObject>
#include <QStringList>
#include <QVariant>

#include <future>

namespace loupe::ui {

// The file holds these by name.
enum class ThemeChoice { System, Light, Dark };
enum class NumberFormat { Automatic, Exact, Fixed, Scientific, Hex };
enum class ColorMap { Automatic, Diverging, Viridis, Magma, Cividis, Grey };
enum class Scope { Tensor, View, Selection };

/// What the window remembers, in an INI file in the user's configuration folder.
class Settings : public QObject {
    Q_OBJECT

public:
    static constexpr int format_version = 1;

    Settings();

    /// The newest first.
    QStringList recent_files() const { return values_.value("recent_files").toStringList(); }
    void add_recent_file(const QString& path);
    void clear_recent_files() { store("recent_files", QStringList()); }

    /// For each of the enums above.
    template <class Choice>
    Choice get() const;
    template <class Choice>
    void set(Choice choice);

    /// Whether an optional part of the window is on; it is until the user turns it off.
    bool shows(const QString& part) const { return values_.value("show/" + part, true).toBool(); }
    void set_shown(const QString& part, bool shown) { store("show/" + part, shown); }

    /// The state of the window or of a splitter, as Qt saves it.
    QByteArray layout(const QString& part) const { return values_.value("layout/" + part).toByteArray(); }
    void set_layout(const QString& part, const QByteArray& state) { store("layout/" + part, state); }

    /// Sets a damaged file aside. From now on, `noted` tells of that, and once of a file that cannot be written.
    void report_trouble();

signals:
    void changed();
    void noted(const QString& note);

private:
    void store(const QString& key, const QVariant& value);
    /// After the writing before it.
    void write_soon(const QVariantMap& values);

    QVariantMap values_;
    bool is_reporting_ = false;
    /// Until the file is set aside, nothing is written to it.
    bool is_damaged_ = false;
    /// Only the writing touches it.
    bool has_failed_ = false;
    /// Writing syncs the file, which can take seconds behind a large save.
    std::future<void> writing_;
};

}  // namespace loupe::ui
