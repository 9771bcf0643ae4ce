<!-- Nested classes, frames and included files -->
<mujoco>
  <compiler angle="radian" eulerseq="zYx"/>
  <default>
    <joint damping="0.1" armature="0.01"/>
    <geom type="capsule" size="0.03 0.1" density="500"/>
    <motor gear="5" ctrlrange="-0.5 0.5"/>
    <default class="heavy">
      <default class="tilted">
        <geom euler="0.3 0.6 0.9" pos="0.1 0 0"/>
        <motor gear="2"/>
      </default>
      <geom type="box" size="0.05 0.06 0.07" density="3000"/>
      <joint axis="1 0 0" stiffness="3" springref="0.4"/>
    </default>
  </default>
  <include file="parts/motors.xml"/>
  <worldbody>
    <frame pos="0 0 1" euler="0.1 0.2 0.3">
      <body name="a" pos="0.1 0 0" euler="1 0.5 -0.7">
        <joint name="ja"/>
        <geom size="0.05" pos="0.1 0 0"/>
        <frame pos="0.2 0.1 0" euler="-0.4 0.2 1" childclass="heavy">
          <joint name="jb" pos="0 0.1 0"/>
          <geom size="0.1 0.02"/>
          <frame zaxis="1 1 1">
            <body name="b" pos="0.1 0.1 0">
              <joint name="jc" class="main" axis="0 1 0"/>
              <geom class="tilted"/>
              <geom class="tilted" axisangle="0 1 0 0.5" pos="0 0.2 0"/>
              <geom class="tilted" quat="1 1 0 0" pos="0 0 0.2"/>
              <include file="parts/hand.xml"/>
            </body>
          </frame>
        </frame>
      </body>
    </frame>
    <body name="stone"><freejoint name="toss"/><geom/></body>
  </worldbody>
</mujoco>
