<!-- Each joint, with springs, dampers and armature, and motors on all of them -->
<mujoco>
  <option gravity="1 -2 -3"/>
  <worldbody>
    <body name="flyer" pos="1 2 3" euler="20 170 -40">
      <joint name="root" type="free" damping="0.3" armature="0.05"/>
      <geom type="box" size="0.1 0.2 0.15" pos="0.05 0 0.02"/>
      <body name="limb" pos="0.2 0 0" euler="0 30 0">
        <joint name="socket" type="ball" pos="0.02 0.03 -0.05" stiffness="7" damping="0.2" armature="0.01"/>
        <geom type="capsule" fromto="0 0 0 0.3 0.1 0" size="0.04"/>
        <site name="nozzle" pos="0.3 0.1 0" euler="10 40 70"/>
        <body name="hand" pos="0.3 0.1 0">
          <joint name="lift" type="slide" axis="1 0 1" ref="0.2" springref="0.1" stiffness="40" armature="0.3"/>
          <joint name="pitch" axis="0 1 0" pos="0.05 0 0" ref="30" springref="-20" stiffness="2" damping="0.1"/>
          <joint name="roll" axis="1 0 0" pos="0 0.04 0.01" actuatorfrcrange="-0.4 0.3"/>
          <geom type="box" size="0.05 0.03 0.02" pos="0.1 0 0"/>
        </body>
      </body>
    </body>
    <body name="stone" pos="0 0 1" quat="0 0 1 0">
      <freejoint name="toss"/>
      <geom type="ellipsoid" size="0.1 0.2 0.3" pos="0.1 0 0"/>
    </body>
  </worldbody>
  <actuator>
    <motor name="m1" joint="pitch" gear="3" ctrlrange="-0.3 0.5"/>
    <motor name="m2" joint="lift" gear="-20" forcerange="-0.2 0.6"/>
    <motor name="m3" joint="roll" gear="0.5"/>
    <motor name="m4" jointinparent="roll" ctrlrange="0 0.1" ctrllimited="false"/>
    <motor name="m5" joint="socket" gear="1 -2 0.5"/>
    <motor name="m6" joint="toss" gear="1 2 3 -1 0.5 2"/>
    <motor name="m7" site="nozzle" gear="1 2 3 0.1 -0.2 0.3"/>
    <general name="m8" joint="pitch" gainprm="2.5" gear="2" forcerange="-1 1"/>
  </actuator>
</mujoco>
