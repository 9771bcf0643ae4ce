<!-- The compiler's changes to masses, and the flags -->
<mujoco>
  <compiler inertiafromgeom="true" inertiagrouprange="1 2" settotalmass="14" boundmass="0.2" boundinertia="0.002"
            balanceinertia="true" autolimits="false" eulerseq="ZXZ"/>
  <option actuatorgroupdisable="2"><flag spring="disable" clampctrl="disable" equality="disable"/></option>
  <worldbody>
    <body name="post"><geom size="0.1" group="1"/></body>
    <body name="a" euler="20 50 80">
      <joint name="ja" stiffness="100" damping="0.4"/>
      <inertial pos="0 0 0" mass="50" diaginertia="1 1 1"/>
      <geom type="cylinder" size="0.02 0.3" pos="0.1 0.1 0" euler="10 60 0" group="2"/>
      <geom size="0.5"/>
      <body name="b" pos="0.3 0 0.1">
        <joint name="jb" axis="1 0 0"/>
        <inertial pos="0 0.1 0" mass="1" diaginertia="0.01 0.02 0.09"/>
        <body name="c" pos="0.1 0.2 0.3"><joint name="jc" axis="0 1 0"/></body>
      </body>
    </body>
  </worldbody>
  <equality><joint joint1="ja" joint2="jb"/></equality>
  <actuator>
    <motor name="m1" joint="ja" ctrllimited="true" ctrlrange="0 0.01"/>
    <motor name="m2" joint="jb" group="2"/>
  </actuator>
</mujoco>
