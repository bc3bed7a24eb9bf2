<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-zeroset">
    <comment>zeroset graph</comment>
    <sub-class-of type="text/plain"/>
    <icon name="zeroset"/>
    <glob pattern="*.zeroset"/>
  </mime-type>
</mime-info>
