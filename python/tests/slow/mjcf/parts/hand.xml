<mujocoinclude>
  <body name="hand" pos="0 0 0.3" childclass="tilted">
    <joint name="jd"/>
    <geom/>
  </body>
</mujocoinclude>
