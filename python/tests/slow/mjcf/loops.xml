<!-- Equalities: a planar four-bar that drives a cam, and a spatial chain between two sites -->
<mujoco>
  <default><geom type="capsule" size="0.02"/></default>
  <worldbody>
    <site name="hook" pos="0.5 1.3 0.2"/>
    <body name="crank">
      <joint name="drive" axis="0 1 0" ref="10"/>
      <geom fromto="0 0 0 0 0 0.2"/>
      <body name="coupler" pos="0 0 0.2" euler="0 -20 0">
        <joint name="knee" axis="0 1 0"/>
        <geom fromto="0 0 0 0.6 0 0"/>
      </body>
    </body>
    <body name="rocker" pos="0.7 0 0" euler="0 15 0">
      <joint name="rock" axis="0 1 0" pos="0.02 0 0"/>
      <geom fromto="0 0 0 -0.2 0 0.4"/>
    </body>
    <body name="follower">
      <joint name="lift" type="slide" ref="0.3"/>
      <joint name="held" type="slide" axis="1 0 0" ref="0.1"/>
      <geom size="0.05 0.1"/>
    </body>
    <body name="upper" pos="0 1 0">
      <joint name="shoulder" type="ball"/>
      <geom type="box" size="0.15 0.05 0.03" pos="0.15 0 0"/>
      <body name="lower" pos="0.3 0 0">
        <joint name="elbow" type="ball"/>
        <geom type="box" size="0.1 0.15 0.1" pos="0.1 0.1 0.1"/>
        <site name="tip" pos="0.2 0.3 0.2"/>
      </body>
    </body>
  </worldbody>
  <equality>
    <connect name="pin" body1="coupler" body2="rocker" anchor="0.6 0 0"/>
    <connect site1="tip" site2="hook"/>
    <joint joint1="lift" joint2="drive" polycoef="0 0.1 0.05 -0.02 0.01"/>
    <joint joint1="held"/>
    <weld body1="upper" active="false"/>
  </equality>
  <actuator><motor name="m1" joint="drive"/></actuator>
</mujoco>
