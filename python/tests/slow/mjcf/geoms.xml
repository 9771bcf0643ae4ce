<!-- Each primitive, and each form of orientation -->
<mujoco>
  <worldbody>
    <geom type="plane" size="1 1 0.1"/>
    <body name="a" pos="0.1 0.2 1" quat="2 1 -1 0.5">
      <joint name="ja" axis="1 2 3"/>
      <geom size="0.1" pos="0.2 0 0"/>
      <geom type="box" size="0.1 0.2 0.05" euler="10 -50 120" pos="0 0.1 0" density="700"/>
      <body name="b" pos="0.3 0 0" axisangle="1 1 0 70">
        <joint name="jb" type="slide" axis="0 -1 1"/>
        <geom type="capsule" size="0.05 0.2" zaxis="1 -2 0.5" mass="2"/>
        <geom type="ellipsoid" size="0.05 0.1 0.2" xyaxes="1 1 0 0 1 1" pos="0.1 0 0.1"/>
        <body name="c" pos="0 0.2 0" zaxis="0 0 -1">
          <joint name="jc" axis="0 -1 0"/>
          <geom type="cylinder" size="0.04" fromto="0 0 0 0.1 0.2 -0.3"/>
          <geom type="box" size="0.03" fromto="0.1 0 0 0.3 0.1 0.1"/>
          <geom type="ellipsoid" size="0.06" fromto="0 0.1 0 0 0.1 0.4"/>
          <body name="d" pos="0.1 0.1 0" xyaxes="0 0 1 1 0.2 0.3">
            <joint name="jd"/>
            <inertial pos="0.1 0 0.05" mass="1.5" fullinertia="0.03 0.04 0.05 0.004 -0.003 0.002"/>
            <geom size="1"/>
            <body name="e" euler="30 90 -45" pos="0 0 0.2">
              <joint name="je" axis="1 0 0"/>
              <inertial pos="0 0.1 0" mass="0.5" diaginertia="0.01 0.02 0.025" euler="20 30 40"/>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
