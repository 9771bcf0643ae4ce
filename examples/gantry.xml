<!-- A motor pushes a trolley, under which a load swings -->
<mujoco model="gantry">
  <default>
    <joint damping="0.02"/>
    <geom density="2700"/>
  </default>
  <worldbody>
    <body name="trolley" pos="0 0 1">
      <joint name="run" type="slide" axis="1 0 0" stiffness="40"/>
      <geom type="box" size="0.1 0.05 0.025"/>
      <body name="load">
        <joint name="swing" axis="0 1 0"/>
        <geom type="cylinder" fromto="0 0 0 0 0 -0.6" size="0.005"/>
        <geom type="sphere" pos="0 0 -0.6" size="0.05"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor name="push" joint="run" gear="20" ctrlrange="-1 1"/>
  </actuator>
</mujoco>
