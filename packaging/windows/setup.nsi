; VERSION, WORK, SETUP and perhaps QUICK and SIGN are defined by the build.
Target amd64-unicode
!ifndef QUICK
    SetCompressor /SOLID lzma
    SetCompressorDictSize 64
!endif
RequestExecutionLevel user
ManifestDPIAware true

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Plainfit"
!define CLASSES "Software\Classes"
!define PROJECT "Plainfit.Project"

Name Plainfit
OutFile "${SETUP}"
BrandingText "Plainfit ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\Plainfit"
InstallDirRegKey HKCU "${LISTING}" InstallLocation
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName Plainfit
VIAddVersionKey FileDescription "Plainfit Setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT licence"

!ifdef SIGN
    !finalize '"${SIGN}" "%1"' = 0
    !uninstfinalize '"${SIGN}" "%1"' = 0
!endif

!define MUI_ICON "${WORK}/plainfit.ico"
!define MUI_UNICON "${WORK}/plainfit.ico"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${WORK}/side.bmp"
!define MUI_WELCOMEPAGE_TITLE "Install Plainfit ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "Plainfit is statistics by pointing and clicking. It is free, and works offline.$\n$\n\
    It is installed for you alone, and needs no administrator.$\n$\n\
    An earlier version is replaced. Your projects and settings are kept."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "Plainfit is ready"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu. A double click on a project opens it too."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "Open Plainfit now"
!define MUI_FINISHPAGE_RUN_FUNCTION OpenPlainfit
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Plainfit will be removed. Your projects, data and settings are kept."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A library that is in use cannot be opened for writing.
!macro WaitUntilClosed
    ${DoWhile} ${FileExists} "$INSTDIR\python\python312.dll"
        ClearErrors
        FileOpen $0 "$INSTDIR\python\python312.dll" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
            "Plainfit is open. Save your work and close it, then click Retry." /SD IDCANCEL IDRETRY +2
        Abort "Nothing was changed."
    ${Loop}
!macroend

!macro ChangePath VERB
    nsExec::Exec '"$INSTDIR\python\python.exe" -I -B "$INSTDIR\python\user_path.py" ${VERB} "$INSTDIR\bin"'
    Pop $0
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
        MessageBox MB_ICONSTOP "Plainfit needs Windows 10 or later." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Function OpenPlainfit
    SetOutPath "$DOCUMENTS"
    Exec '"$INSTDIR\Plainfit.exe"'
FunctionEnd

Section
    !insertmacro WaitUntilClosed
    SetDetailsPrint textonly
    ; Modules are found by looking, so none may be left over from an earlier version.
    ReadRegStr $1 HKCU "${LISTING}" InstallLocation
    ${If} $1 != ""
    ${AndIf} ${FileExists} "$1\Uninstall.exe"
        DetailPrint "Removing the earlier version…"
        ExecWait '"$1\Uninstall.exe" /S _?=$1' $0
        ${If} $0 != 0
            Abort "The earlier version could not be removed. Close Plainfit and try again."
        ${EndIf}
        Delete "$1\Uninstall.exe"
    ${EndIf}
    DetailPrint "Copying files…"
    SetDetailsPrint none
    SetOutPath "$INSTDIR"

    ; First, so that an installation that is cut short can still be removed or replaced.
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" DisplayName Plainfit
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "$INSTDIR\Plainfit.exe"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0

    File /r "${WORK}/Plainfit/*"

    WriteRegStr HKCU "${CLASSES}\.plainfit" "" "${PROJECT}"
    WriteRegStr HKCU "${CLASSES}\${PROJECT}" "" "Plainfit project"
    WriteRegStr HKCU "${CLASSES}\${PROJECT}\DefaultIcon" "" "$INSTDIR\Plainfit.exe,0"
    WriteRegStr HKCU "${CLASSES}\${PROJECT}\shell\open\command" "" '"$INSTDIR\Plainfit.exe" "%1"'
    ${RefreshShellIcons}
    !insertmacro ChangePath add
    ; The shortcut starts in this folder, which is where Open first looks.
    SetOutPath "$DOCUMENTS"
    CreateShortcut "$SMPROGRAMS\Plainfit.lnk" "$INSTDIR\Plainfit.exe" "" "" "" "" "" "Statistics by pointing and clicking"
SectionEnd

Section Uninstall
    !insertmacro WaitUntilClosed
    !insertmacro ChangePath remove
    Delete "$SMPROGRAMS\Plainfit.lnk"
    DeleteRegKey HKCU "${CLASSES}\.plainfit"
    DeleteRegKey HKCU "${CLASSES}\${PROJECT}"
    ${RefreshShellIcons}
    SetDetailsPrint none
    !include "${WORK}/removal.nsh"
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
    DeleteRegKey HKCU "${LISTING}"
    SetDetailsPrint both
SectionEnd
