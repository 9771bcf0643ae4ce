<!-- Mass from meshes: by the exact rule, and by the old one, which overcounts what is not convex -->
<mujoco>
  <compiler meshdir="parts"/>
  <default><default class="cm"><mesh scale="0.01 0.01 0.01"/></default></default>
  <asset>
    <mesh file="channel.obj" class="cm"/>
    <mesh name="true" file="channel.obj" inertia="exact" scale="0.01 -0.02 0.015" refpos="1 2 3" refquat="3 1 0 1"/>
  </asset>
  <worldbody>
    <body name="a" euler="40 10 0">
      <joint name="ja" type="ball"/>
      <geom type="mesh" mesh="channel" pos="0.1 0 0" euler="10 20 30"/>
      <body name="b" pos="0.2 0 0">
        <joint name="jb" type="ball"/>
        <geom type="mesh" mesh="true" density="2700" zaxis="1 1 0"/>
      </body>
    </body>
    <body name="c">
      <joint name="jc" axis="1 1 0" stiffness="5"/>
      <geom type="mesh" mesh="true" mass="3"/>
    </body>
  </worldbody>
</mujoco>
