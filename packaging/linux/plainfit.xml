<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-plainfit">
    <comment>Plainfit project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="plainfit"/>
    <glob pattern="*.plainfit"/>
  </mime-type>
</mime-info>
