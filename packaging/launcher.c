// The program that users start. It runs Plainfit in the bundled Python within its own process, so the desktop shows
// Plainfit's name and icon. HOME is Python's folder as seen from this program's, and LIBRARY is Python's library in it.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define START "import sys; sys.argv[0] = 'plainfit'; from app.cli import main; sys.exit(main())"
#define BROKEN "Some of Plainfit's files are missing or damaged. Install it again."
// -I keeps any other Python on the computer out, and -B leaves the installed files as they are.
#define OPTIONS(TEXT) {TEXT("-I"), TEXT("-B"), TEXT("-c"), TEXT(START)}
enum { OPTION_COUNT = 4, LONGEST_PATH = 32768 };

static void *with_options(int count, void *arguments, const void *options) {
    void **given = arguments, **all = calloc(count + OPTION_COUNT + 1, sizeof *all);
    all[0] = given[0];
    memcpy(all + 1, options, OPTION_COUNT * sizeof *all);
    memcpy(all + 1 + OPTION_COUNT, given + 1, (count - 1) * sizeof *all);
    return all;
}

#ifdef _WIN32
#include <windows.h>

int wmain(int count, wchar_t **arguments) {
    static wchar_t path[2 * LONGEST_PATH], home[LONGEST_PATH];
    GetModuleFileNameW(NULL, path, LONGEST_PATH);
    wcscpy(wcsrchr(path, L'\\') + 1, TEXT(HOME));
    GetFullPathNameW(path, LONGEST_PATH, home, NULL);
    AddDllDirectory(home);  // Unlike SetDllDirectory, this does not pass to programs that Plainfit opens a report in.
    wcscat(wcscpy(path, home), L"\\" LIBRARY);

    HMODULE python = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (!python) {
        if (GetConsoleWindow())
            fputs(BROKEN "\n", stderr);
        else
            MessageBoxA(NULL, BROKEN, "Plainfit", MB_ICONERROR);
        return 1;
    }
    void (*set_home)(const wchar_t *) = (void *)GetProcAddress(python, "Py_SetPythonHome");
    int (*run)(int, wchar_t **) = (void *)GetProcAddress(python, "Py_Main");
    const wchar_t *options[] = OPTIONS(TEXT);
    set_home(home);
    return run(count + OPTION_COUNT, with_options(count, arguments, options));
}

#else
#include <dlfcn.h>
#include <locale.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

int main(int count, char **arguments) {
    static char self[LONGEST_PATH] = "/proc/self/exe", path[2 * LONGEST_PATH], home[LONGEST_PATH];
#ifdef __APPLE__
    _NSGetExecutablePath(self, &(uint32_t){sizeof self});
#endif
    void *python = NULL;
    if (realpath(self, path) && realpath((strcpy(strrchr(path, '/') + 1, HOME), path), home))
        python = dlopen(strcat(strcpy(path, home), "/" LIBRARY), RTLD_NOW | RTLD_GLOBAL);
    if (!python) {
        fputs(BROKEN "\n", stderr);
        return 1;
    }
    wchar_t *(*decode)(const char *, size_t *) = dlsym(python, "Py_DecodeLocale");
    void (*set_home)(const wchar_t *) = dlsym(python, "Py_SetPythonHome");
    int (*run)(int, char **) = dlsym(python, "Py_BytesMain");
    const char *options[] = OPTIONS();
    // With no locale set, as in a scheduled job, Python takes names to be UTF-8. Its folder's must be read alike.
    const char *locale = setlocale(LC_CTYPE, "");
    if (!locale || !strcmp(locale, "C"))
        setlocale(LC_CTYPE, "C.UTF-8");
    set_home(decode(home, NULL));
    return run(count + OPTION_COUNT, with_options(count, arguments, options));
}
#endif
